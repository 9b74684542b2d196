-- Joins, grouping, subqueries and compound selects.
SELECT region, count(*), round(sum(price), 2), max(day) FROM sale JOIN customer c ON c.id = customer GROUP BY region;
SELECT name, total(price) AS spent FROM customer c LEFT JOIN sale ON customer = c.id
  GROUP BY c.id HAVING count(*) > 2 ORDER BY spent DESC, name LIMIT 10;
SELECT item, price FROM sale s WHERE price > (SELECT 1.8 * avg(price) FROM sale WHERE customer = s.customer) LIMIT 20;
SELECT name FROM customer c WHERE NOT EXISTS (SELECT 1 FROM sale WHERE customer = c.id AND price > 20);
SELECT count(DISTINCT item) FROM sale WHERE customer IN (SELECT id FROM customer WHERE region IN (1, 3, 5));
SELECT substr(name, 1, 2) FROM customer INTERSECT SELECT substr(item, 1, 2) FROM sale EXCEPT SELECT 'ba' ORDER BY 1;
CREATE INDEX sale_day ON sale(day, price);
ANALYZE;
SELECT count(*), min(price) FROM sale WHERE day BETWEEN '2020-02-01' AND '2020-03-01' OR customer = 3;
SELECT a.name, b.name FROM customer a FULL JOIN customer b ON a.referrer = b.id ORDER BY 1 NULLS LAST, 2 LIMIT 15;
UPDATE sale SET price = price * 0.9 WHERE item LIKE 'b%';
DELETE FROM sale WHERE price < 3;
SELECT changes();
