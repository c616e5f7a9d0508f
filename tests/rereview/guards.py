"""Random functions whose statement is put right under one condition and written under another."""

import itertools

STYLES = ["python guards", "brace guards", "shell guards", "go guards"]
JUMPS = ["return True", "return False", "continue", "raise PermissionError(user, document, action)"]


def edited_guards(chance, style):
    """The lines before and after, each as (what identifies it, its text)."""
    numbers = itertools.count()
    guards = [[next(numbers), chance.choice(JUMPS)] for _ in range(chance.randint(2, 5))]
    before = _lines(guards, style)
    giver, taker = chance.sample(guards, 2)
    if chance.random() < 0.5:
        taker = [next(numbers), None]
        guards.insert(chance.randint(0, len(guards)), taker)
    taker[1], giver[1] = giver[1], chance.choice([jump for jump in JUMPS if jump != giver[1]])
    return before, _lines(guards, style)


def _lines(guards, style):
    head, above, below, tail = {
        "python guards": ("def allowed(user):", ["if user.has_role(ROLE_N):"], [], []),
        "brace guards": ("function allowed(user) {", ["if (hasRole(ROLE_N)) {"], ["}"], ["}"]),
        "shell guards": ("allowed() {", ['if [ -n "$ROLE_N" ]; then'], ["fi"], ["}"]),
        "go guards": (
            "func Allowed(user User) error {",
            ["err = requireRole(user, ROLE_N)", "if err != nil {"],
            ["}"],
            ["}"],
        ),
    }[style]
    lines = [("head", head)]
    for number, jump in guards:
        texts = [*above, "  " + jump, *below]
        lines += [((number, text), "  " + text.replace("_N", f"_{number}")) for text in texts]
    return [*lines, ("last", "  finish(user)"), *(("tail", text) for text in tail)]
