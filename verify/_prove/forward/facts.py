"""The general facts that proofs cite by name and that no textbook has in quite this form.

Each is the theorem of a kernel rule. Mathematics stands between dollars, in LaTeX.
"""

from verify._core.evidence import Citation

_LAYERS = (
    r"Up to a constant, $h(l)$ is the integral over levels $v$ of $\mathbf{1}[h(l) > v]$, and each "
    r"set $\{h > v\}$ is an initial interval, whose mass is a value or a left limit of the "
    "distribution function."
)
_DOMINANCE = Citation(
    "Dominance",
    r"Let two laws of $l$ have distribution functions $F_1 \leq F_2$, and let $h$ never rise and "
    r"have finite means. Then $\mathbb{E}_1[h] \leq \mathbb{E}_2[h]$. This is strict if there is "
    r"an $x$ with $F_1(x) < F_2(x)$ and $h(l) < h(x)$ for all $l > x$.",
    f"{_LAYERS} In the strict case $F_1 < F_2$ lasts on some interval to the right of $x$, and so "
    r"covers an interval of levels just below $h(x)$.",
)
_BAYES = Citation(
    "Bayes' rule",
    r"If $r(l)$ is the outcome rate, then $\mathbb{E}[r]\,\mathbb{E}^{+}[f] = \mathbb{E}[r\,f]$. "
    r"So everyone and the positives have the same sets of no mass.",
    r"The positives' law is everyone's, weighted by $r > 0$ and scaled to mass 1.",
)
_TYPICAL = Citation(
    "Typical points",
    r"If $\mathbb{E}[h]$ is finite, then $h \leq \mathbb{E}[h]$ on a set with mass, and "
    r"$h < \mathbb{E}[h]$ on a set with mass unless $h$ is constant almost everywhere. A point "
    r"that is taken from such a set, which is called typical, may avoid any finitely many sets of "
    r"no mass. The same goes for an integral, with length in place of mass.",
    r"Otherwise $h - \mathbb{E}[h]$ would be at least 0 almost everywhere and positive on a set "
    "with mass, while its mean is 0.",
)
FACTS = {
    "dominance": _DOMINANCE,
    "strict_dominance": _DOMINANCE,
    "margin": Citation(
        "Dominance up to a margin",
        r"Let two laws of $l$ have distribution functions with $F_1 \leq F_2 + \epsilon$, and let "
        r"$h$ never rise, and fall by at most $M$ in all. Then "
        r"$\mathbb{E}_1[h] \leq \mathbb{E}_2[h] + \epsilon M$.",
        f"{_LAYERS} The levels fill an interval of length at most $M$.",
    ),
    "second_order": Citation(
        "Second-order dominance",
        r"Let two laws of $l$ have $\mathbb{E}_1[\max(x - l, 0)] \leq \mathbb{E}_2[\max(x - l, "
        r"0)]$ for every $x$, and let $h$ never rise and be convex at midpoints. Then "
        r"$\mathbb{E}_1[h] \leq \mathbb{E}_2[h]$.",
        r"Such an $h$ is convex, and so it is a constant plus a mixture of the functions "
        r"$\max(x - l, 0)$, with weights that are never negative.",
    ),
    "transport": Citation(
        "The transport bound",
        r"If $h$ is Lipschitz with constant $K$, its means under two laws of $l$ differ by at most "
        r"$K \int \lvert F_1 - F_2 \rvert$, where $F_1$ and $F_2$ are their distribution "
        r"functions.",
        r"By parts, the difference is $\int h'\,(F_2 - F_1)$.",
    ),
    "selection": Citation(
        "Chebyshev's sum inequality",
        r"If $h$ never rises with the outcome rate $r$, then $\mathbb{E}^{+}[h] \leq "
        r"\mathbb{E}[h]$.",
        r"For two independent people $k$ and $l$, $(h(k) - h(l))\,(r(k) - r(l)) \leq 0$. Its mean "
        r"is twice $\mathbb{E}[r\,h] - \mathbb{E}[r]\,\mathbb{E}[h]$.",
    ),
    "likelihood_ratio": Citation(
        "The likelihood-ratio order",
        r"Let $l$ and $k$ be independent, and let the ratio of the mass that $l$ gives an interval "
        r"to the mass that $k$ does never fall from one interval to the next. Let $h(x, x) \geq "
        r"0$, and for $z < x$ let $h(x, z) \geq 0$ and $h(x, z) + h(z, x) \geq 0$. Then $h(l, k)$ "
        r"has a mean of at least 0.",
        r"As the intervals shrink, the order says that $(l, k) = (x, z)$ is at least as likely as "
        r"$(z, x)$ for $z < x$. So each $h(z, x)$ can be paired with an $h(x, z)$, and what is "
        r"left over is never negative.",
    ),
    "positives": _BAYES,
    "base_rate": _BAYES,
    "balance": _TYPICAL,
    "balance at a point": _TYPICAL,
    "no_atom": _TYPICAL,
}
