-- The tables and the 22 queries of the Transaction Processing Performance Council's TPC-H, with the values of its
-- validation run. Timings from them are not TPC-H results, and do not compare with published ones.
-- {tables} is the folder of the tables, and {scale_factor} their scale.

-- setup.sql
CREATE SCHEMA hive.tpch;
CREATE TABLE region (r_regionkey bigint, r_name varchar, r_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/region');
CREATE TABLE nation (n_nationkey bigint, n_name varchar, n_regionkey bigint, n_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/nation');
CREATE TABLE supplier (
  s_suppkey bigint, s_name varchar, s_address varchar, s_nationkey bigint, s_phone varchar, s_acctbal decimal(15, 2),
  s_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/supplier');
CREATE TABLE customer (
  c_custkey bigint, c_name varchar, c_address varchar, c_nationkey bigint, c_phone varchar, c_acctbal decimal(15, 2),
  c_mktsegment varchar, c_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/customer');
CREATE TABLE part (
  p_partkey bigint, p_name varchar, p_mfgr varchar, p_brand varchar, p_type varchar, p_size integer,
  p_container varchar, p_retailprice decimal(15, 2), p_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/part');
CREATE TABLE partsupp (
  ps_partkey bigint, ps_suppkey bigint, ps_availqty integer, ps_supplycost decimal(15, 2), ps_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/partsupp');
CREATE TABLE orders (
  o_orderkey bigint, o_custkey bigint, o_orderstatus varchar, o_totalprice decimal(15, 2), o_orderdate date,
  o_orderpriority varchar, o_clerk varchar, o_shippriority integer, o_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/orders');
CREATE TABLE lineitem (
  l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber integer, l_quantity decimal(15, 2),
  l_extendedprice decimal(15, 2), l_discount decimal(15, 2), l_tax decimal(15, 2), l_returnflag varchar,
  l_linestatus varchar, l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct varchar,
  l_shipmode varchar, l_comment varchar)
WITH (format = 'PARQUET', external_location = 'file:{tables}/lineitem');

-- Q1.sql
SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(l_extendedprice * (1 - l_discount)),
  sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
FROM lineitem
WHERE l_shipdate <= DATE '1998-09-02'
GROUP BY 1, 2 ORDER BY 1, 2

-- Q2.sql
WITH offers AS (
  SELECT * FROM partsupp
  JOIN supplier ON s_suppkey = ps_suppkey
  JOIN nation ON n_nationkey = s_nationkey
  JOIN region ON r_regionkey = n_regionkey
  WHERE r_name = 'EUROPE')
SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
FROM offers JOIN part ON p_partkey = ps_partkey
WHERE p_size = 15 AND p_type LIKE '%BRASS'
  AND ps_supplycost = (SELECT min(other.ps_supplycost) FROM offers other WHERE other.ps_partkey = p_partkey)
ORDER BY 1 DESC, 3, 2, 4 LIMIT 100

-- Q3.sql
SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)), o_orderdate, o_shippriority
FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10

-- Q4.sql
SELECT o_orderpriority, count(*)
FROM orders
WHERE o_orderdate BETWEEN DATE '1993-07-01' AND DATE '1993-09-30'
  AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
GROUP BY 1 ORDER BY 1

-- Q5.sql
SELECT n_name, sum(l_extendedprice * (1 - l_discount))
FROM lineitem
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN supplier ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey
JOIN nation ON n_nationkey = s_nationkey
JOIN region ON r_regionkey = n_regionkey
WHERE r_name = 'ASIA' AND o_orderdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
GROUP BY 1 ORDER BY 2 DESC

-- Q6.sql
SELECT sum(l_extendedprice * l_discount)
FROM lineitem
WHERE l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
  AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24

-- Q7.sql
SELECT seller.n_name, buyer.n_name, year(l_shipdate), sum(l_extendedprice * (1 - l_discount))
FROM lineitem
JOIN supplier ON s_suppkey = l_suppkey
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation seller ON seller.n_nationkey = s_nationkey
JOIN nation buyer ON buyer.n_nationkey = c_nationkey
WHERE l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
  AND (seller.n_name = 'FRANCE' AND buyer.n_name = 'GERMANY' OR seller.n_name = 'GERMANY' AND buyer.n_name = 'FRANCE')
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3

-- Q8.sql
SELECT year(o_orderdate),
  sum(CASE WHEN seller.n_name = 'BRAZIL' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
    / sum(l_extendedprice * (1 - l_discount))
FROM lineitem
JOIN part ON p_partkey = l_partkey
JOIN supplier ON s_suppkey = l_suppkey
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation seller ON seller.n_nationkey = s_nationkey
JOIN nation buyer ON buyer.n_nationkey = c_nationkey
JOIN region ON r_regionkey = buyer.n_regionkey
WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'
  AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
GROUP BY 1 ORDER BY 1

-- Q9.sql
SELECT n_name, year(o_orderdate), sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity)
FROM lineitem
JOIN part ON p_partkey = l_partkey
JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
JOIN supplier ON s_suppkey = l_suppkey
JOIN orders ON o_orderkey = l_orderkey
JOIN nation ON n_nationkey = s_nationkey
WHERE p_name LIKE '%green%'
GROUP BY 1, 2 ORDER BY 1, 2 DESC

-- Q10.sql
SELECT c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)), c_acctbal, n_name, c_address, c_phone, c_comment
FROM lineitem
JOIN orders ON o_orderkey = l_orderkey
JOIN customer ON c_custkey = o_custkey
JOIN nation ON n_nationkey = c_nationkey
WHERE l_returnflag = 'R' AND o_orderdate BETWEEN DATE '1993-10-01' AND DATE '1993-12-31'
GROUP BY 1, 2, 4, 5, 6, 7, 8 ORDER BY 3 DESC LIMIT 20

-- Q11.sql
WITH stock AS (
  SELECT ps_partkey, ps_supplycost * ps_availqty AS worth
  FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
  WHERE n_name = 'GERMANY')
SELECT ps_partkey, sum(worth)
FROM stock
GROUP BY 1 HAVING sum(worth) > (SELECT sum(worth) * 0.0001 / {scale_factor} FROM stock)
ORDER BY 2 DESC

-- Q12.sql
SELECT l_shipmode,
  sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END),
  sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 0 ELSE 1 END)
FROM orders JOIN lineitem ON l_orderkey = o_orderkey
WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_shipdate < l_commitdate AND l_commitdate < l_receiptdate
  AND l_receiptdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
GROUP BY 1 ORDER BY 1

-- Q13.sql
WITH customers AS (
  SELECT count(o_orderkey) AS placed
  FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%'
  GROUP BY c_custkey)
SELECT placed, count(*) FROM customers GROUP BY 1 ORDER BY 2 DESC, 1 DESC

-- Q14.sql
SELECT 100.00 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
  / sum(l_extendedprice * (1 - l_discount))
FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipdate BETWEEN DATE '1995-09-01' AND DATE '1995-09-30'

-- Q15.sql
WITH sales AS (
  SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS revenue
  FROM lineitem
  WHERE l_shipdate BETWEEN DATE '1996-01-01' AND DATE '1996-03-31'
  GROUP BY 1)
SELECT s_suppkey, s_name, s_address, s_phone, revenue
FROM supplier JOIN sales ON l_suppkey = s_suppkey
WHERE revenue = (SELECT max(revenue) FROM sales)
ORDER BY 1

-- Q16.sql
SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey)
FROM partsupp JOIN part ON p_partkey = ps_partkey
WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (3, 9, 14, 19, 23, 36, 45, 49)
  AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3

-- Q17.sql
SELECT sum(l_extendedprice) / 7.0
FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
  AND l_quantity < (SELECT 0.2 * avg(other.l_quantity) FROM lineitem other WHERE other.l_partkey = p_partkey)

-- Q18.sql
SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4 LIMIT 100

-- Q19.sql
SELECT sum(l_extendedprice * (1 - l_discount))
FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
  p_brand = 'Brand#12' AND p_size BETWEEN 1 AND 5 AND l_quantity BETWEEN 1 AND 11
    AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
  OR p_brand = 'Brand#23' AND p_size BETWEEN 1 AND 10 AND l_quantity BETWEEN 10 AND 20
    AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
  OR p_brand = 'Brand#34' AND p_size BETWEEN 1 AND 15 AND l_quantity BETWEEN 20 AND 30
    AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG'))

-- Q20.sql
SELECT s_name, s_address
FROM supplier JOIN nation ON n_nationkey = s_nationkey
WHERE n_name = 'CANADA' AND s_suppkey IN (
  SELECT ps_suppkey FROM partsupp
  WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')
    AND ps_availqty > (
      SELECT 0.5 * sum(l_quantity) FROM lineitem
      WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
        AND l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'))
ORDER BY 1

-- Q21.sql
SELECT s_name, count(*)
FROM lineitem late
JOIN supplier ON s_suppkey = late.l_suppkey
JOIN orders ON o_orderkey = late.l_orderkey
JOIN nation ON n_nationkey = s_nationkey
WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND late.l_receiptdate > late.l_commitdate
  AND EXISTS (
    SELECT 1 FROM lineitem other WHERE other.l_orderkey = late.l_orderkey AND other.l_suppkey <> late.l_suppkey)
  AND NOT EXISTS (
    SELECT 1 FROM lineitem other WHERE other.l_orderkey = late.l_orderkey AND other.l_suppkey <> late.l_suppkey
      AND other.l_receiptdate > other.l_commitdate)
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100

-- Q22.sql
WITH abroad AS (
  SELECT substr(c_phone, 1, 2) AS country, c_custkey, c_acctbal
  FROM customer
  WHERE substr(c_phone, 1, 2) IN ('13', '17', '18', '23', '29', '30', '31'))
SELECT country, count(*), sum(c_acctbal)
FROM abroad
WHERE c_acctbal > (SELECT avg(c_acctbal) FROM abroad WHERE c_acctbal > 0)
  AND NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey)
GROUP BY 1 ORDER BY 1
