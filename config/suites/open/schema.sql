-- Schema changes, large values and maintenance.
CREATE VIEW dear AS SELECT name, item, price FROM sale JOIN customer c ON c.id = customer WHERE price > 15;
CREATE INDEX sale_item ON sale(lower(item) DESC) WHERE price > 5;
ALTER TABLE sale ADD COLUMN tax REAL AS (price * 0.2);
ALTER TABLE customer ADD COLUMN photo BLOB;
ALTER TABLE customer RENAME COLUMN name TO surname;
UPDATE customer SET photo = zeroblob(region * 500);
SELECT * FROM dear ORDER BY price DESC, item LIMIT 10;
SELECT sum(tax) FROM sale WHERE lower(item) > 'm' AND price > 5;
ALTER TABLE customer DROP COLUMN photo;
REINDEX;
DROP INDEX sale_customer;
VACUUM;
PRAGMA table_info(sale);
PRAGMA integrity_check;
