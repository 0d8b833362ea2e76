-- What quotum.incarnation() was when the entry was made. NULL in the entries of 0.1.0.
ALTER TABLE quotum.ledger ADD incarnation integer;
