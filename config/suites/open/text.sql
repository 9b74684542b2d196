-- Strings, dates and JSON.
SELECT upper(item), printf('%8.2f %05d', price, id), hex(item), replace(item, 'a', 'aa') FROM sale
  WHERE item GLOB '[k-n]?[rst]*' OR item LIKE '%ro_a%' ORDER BY item COLLATE NOCASE, id;
SELECT strftime('%Y-%W', day) AS week, group_concat(trim(item, 'bdk'), ' ') FROM sale GROUP BY week LIMIT 8;
SELECT CASE WHEN instr(name, 'e') THEN quote(name) ELSE CAST(length(name) AS TEXT) END FROM customer LIMIT 20;
CREATE TABLE basket AS
  SELECT customer, json_group_array(json_object('item', item, 'price', price)) AS doc FROM sale GROUP BY customer;
UPDATE basket SET doc = json_set(doc, '$[0].gift', json('true'));
SELECT customer, sum(value ->> 'price') FROM basket, json_each(doc) GROUP BY customer ORDER BY 2 DESC, 1 LIMIT 10;
SELECT type, count(*) FROM (SELECT doc FROM basket LIMIT 10), json_tree(jsonb(doc)) GROUP BY type;
