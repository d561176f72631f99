from billing_fixture import db, customer
from billing import customers

assert customers.find(db, " bUYER@EXAMPLE.com")["id"] == customer, "disproved"
