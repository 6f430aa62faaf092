-- Each time that this store took the place of a damaged one. What happened just before then is not known.
CREATE TABLE restorations (
    at REAL NOT NULL
);
