-- Window functions and recursive queries.
SELECT id, rank() OVER w, lag(price) OVER w, sum(price) OVER (w ROWS 2 PRECEDING) FROM sale
  WINDOW w AS (PARTITION BY customer ORDER BY day, id) ORDER BY id LIMIT 20;
SELECT day, ntile(4) OVER (ORDER BY day), avg(n) OVER (ORDER BY n RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING)
  FROM (SELECT day, count(*) FILTER (WHERE price > 10) AS n FROM sale GROUP BY day) ORDER BY day LIMIT 20;
WITH RECURSIVE chain(id, depth) AS (
  SELECT id, 0 FROM customer WHERE id < 4
  UNION SELECT c.id, depth + 1 FROM customer c JOIN chain ON referrer = chain.id WHERE depth < 6)
SELECT depth, count(*) FROM chain GROUP BY depth;
