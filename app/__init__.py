"""answer-judge: scores interview answers, shows why, and keeps the evidence."""
