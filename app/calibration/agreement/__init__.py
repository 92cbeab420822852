"""How far the judge agrees with the labels."""
