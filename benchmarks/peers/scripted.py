"""Seeded cases whose verdicts are fixed beforehand, so that only the arithmetic can differ."""

import random


def cases(count=40):
    chance = random.Random(1)

    def some(words, least=1):
        return chance.sample(words, chance.randint(least, len(words)))

    for number in range(count):
        claims = [f"c{number}x{n}y" for n in range(8)]
        shares = {str(score): chance.uniform(0.1, 1) for score in some([1, 2, 3, 4, 5], 2)}
        yield {
            "question": f"question{number}",
            # A statement is supported by any text that holds it.
            "answer": " and ".join(some(claims)),
            "reference": " and ".join(some(claims)),
            "contexts": some(claims),
            "guesses": ["".join(chance.choices("questionabc", k=9)) for _ in range(3)],
            "evasive": number % 10 == 9,
            "shares": {score: share / sum(shares.values()) for score, share in shares.items()},
        }
