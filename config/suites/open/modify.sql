-- Triggers, foreign keys, upserts and savepoints.
PRAGMA foreign_keys = ON;
CREATE TABLE audit(sale INT, change REAL);
CREATE TABLE stock(prefix TEXT PRIMARY KEY, sold INT DEFAULT 1) WITHOUT ROWID;
CREATE TRIGGER repriced AFTER UPDATE OF price ON sale WHEN new.price <> old.price
  BEGIN INSERT INTO audit VALUES (new.id, new.price - old.price); END;
BEGIN;
INSERT INTO stock(prefix) SELECT substr(item, 1, 3) FROM sale WHERE true ON CONFLICT DO UPDATE SET sold = sold + 1;
UPDATE sale SET price = price + region FROM customer c WHERE c.id = customer AND region < 4;
SAVEPOINT trial;
DELETE FROM customer WHERE id % 2;
ROLLBACK TO trial;
DELETE FROM customer WHERE region = 2 RETURNING name;
REPLACE INTO stock SELECT prefix, 0 FROM stock WHERE sold > 3;
COMMIT;
SELECT count(*), sum(change) FROM audit;
SELECT * FROM stock ORDER BY sold DESC, prefix LIMIT 10;
PRAGMA foreign_key_check;
