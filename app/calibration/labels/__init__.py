"""What people made of a judged answer. A label never changes what the judge said."""
