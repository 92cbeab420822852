"""The core: a question, an answer and a policy go in, a verdict comes out."""
