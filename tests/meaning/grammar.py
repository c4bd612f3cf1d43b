"""What claims are drawn from. A new form of the language is one more line here.

A line is a weight, a template, and after `|` the tags that the setting must have, or lack (`!`).
In a template, `{kind}` draws from another table, and `{kind:e}` puts `e` for that table's `@`.
`{=kind}` is the same draw each time in one template. `$1` and `$2` are new variables.

The tags are `table`, `space`, `line` (neither), `groups`, `open` (the claim is to have blanks),
`inexact` (it may need enclosures), `discount` (b's cost may leave the class), `barren` (b has no
positives), and each name that the claim declares.

A search is slow to try `alpha = 17/7`, so a conclusion that can fail only there exposes the prover.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    weight: int
    template: str
    tags: tuple[str, ...]

    def fits(self, tags):
        return all(x[1:] not in tags if x[0] == "!" else x in tags for x in self.tags)


def _tables(text):
    found = {}
    for kind, lines in re.findall(r"^(\w+):\n((?: .*\n)+)", text, re.MULTILINE):
        rows = re.findall(r"^ +(\d+) ?([^|\n]*)\|?(.*)", lines, re.MULTILINE)
        found[kind] = [Rule(int(n), text.strip(), tuple(tags.split())) for n, text, tags in rows]
    return found


# These are pieces of a formula, which take no brackets.
WORDS = _tables("""
g:
  3
  2 _a | groups
  3 _b | groups
one:
  1 | !groups
  1 _a | groups
  1 _b | groups
among:
  3
  3 _pos
  1 _neg
relation:
  3 <=
  3 >=
  2 <
  2 >
  2 ==
  1 !=
below:
  2 <=
  1 <
quantifier:
  3 forall
  1 exists
connective:
  1 and
  1 or
  1 implies
  1 iff
bound:
  1 maximum
  1 minimum
range:
  6 lo <= @ <= hi
  3 lo < @ < hi
  1 hi >= @ > lo
  2 {middle} {below} @ {below} hi
  1 lo {below} @ {below} {middle}
  1 tau_0 <= @ <= hi | !space
  1 lo <= @ <= tau_star{g} | !space
  1 lo <= @ <= hi + 1/4
  1 lo <= @ <= hi, 2*@ != lo + hi
  1 @ >= {middle}
  4 0 <= @ <= alpha | alpha !table
shape:
  2 increasing
  3 nondecreasing
  1 decreasing
  1 nonincreasing
  1 quasiconcave
  2 convex
  1 concave
  2 continuous
function:
  4 B{g}
  2 U{g}
  1 S{g} | !space
  1 B_all{g} | !space
  1 S_all{g} | !space
  2 F{g} | !space
  1 F_all{g} | !space
  3 G | groups
  6 phi | phi
  6 C{g} | C
law:
  4 Atom({likelihood})
  8 1/2*Atom({likelihood}) + 1/2*Atom({likelihood})
  4 1/4*Atom({likelihood}) + 1/4*Atom({likelihood}) + 1/2*Atom({likelihood})
  6 Uniform(0, 1)
  2 Uniform(1/4, 3/4)
  1 Beta(2, 2)
  2 Density(2*l)
  1 Density(3 if l < 1/2 else 1)
  1 Cdf(l^2)
  1 Cdf(l/2 if l < 1/2 else (1 + l)/2)
  2 1/2*Uniform(0, 1) + 1/2*Atom({likelihood})
  1 Normal(1/2, 1/4) | inexact
  1 Logistic(1/2, 1/4) | inexact
  1 Exponential(2) | inexact
  9 p*Atom({likelihood}) + (1 - p)*Atom({likelihood}) | p
  3 Uniform(0, p) | p
  3 1/2*Atom(p) + 1/2*Atom(1) | p
likelihood:
  1 1/8
  2 1/4
  3 1/2
  1 0.6
  2 3/4
  2 1
payoff:
  2 2
  2 1/2
  1 3
  4 alpha | alpha
share:
  1 1/4
  1 2/3
  3 p | p
""")

FORMULAS = _tables("""
cost:
  4 t - l
  5 4*(t - l)
  2 8*(t - l)^2
  2 1/2 + t - l
  1 3*(t^2 - l^2) | !table
  1 min(4*(t - l), 1)
  1 max(4*(t - l) - 1, 0)
  1 t - l if t <= {middle} else 2 + t - l
  1 2*t*(t - l) | !table
  1 2
  2 1/l - 1/t | !table
  1 (t - l)/(1 - t) | !table
  4 (t - l)/(1/2 - l) if l <= 1/2 else t - l | !table inexact
  5 0 if l <= lo else t - l | table
  3 1 + t - l if l <= lo else t - l | table
  1 sqrt(t - l) | inexact
  1 exp(t - l) - 1 | inexact
  20 alpha*(t - l) | alpha
  5 alpha + t - l | alpha
  4 alpha*(1/l - 1/t) | alpha !table
  30 (t - l) - beta*(t - l)^2 | beta !table
  6 (t - l)*(1 + phi(l)^2) | phi
  4 abs(phi(2*t)) + t - l | phi open
  1 benefit*(t - l)
  1 (t - l)/rate(l) | line
odd_cost:
  3 (t - l)/(hi - t)
  2 (t - l)/(l - lo)^2 | !table
  1 1/100
  1 0
  2 {cost}
own_cost:
  4 2*c(l, t)
  2 c(l, t)/2
  2 c(l, t) + 1/2
  1 min(c(l, t), 1)
  2 c(l, t) - 1/8 | open
  4 {cost}
  6 alpha*c(l, t) | alpha
  4 c(l, t) - alpha | alpha open
rate:
  2 l
  2 l^2
  2 (1 + l)/2
  2 l/2
  1 1/2
  1 1 - l/2
  1 1 - l/2 if l < 1/2 else 1/10
  1 1/4 if l <= 1/2 else 3/4
  1 min(2*l, 1)
  4 p*l | p
  2 1/(1 + phi(l)^2) | phi
own_rate:
  2 {rate}
  1 rate(l)/2
  1 rate(l)^2
phi:
  2 x^2
  1 2*x + 1
  1 min(x, 1)
  1 abs(x - 1/2)
  2 x^2 if x <= 1 else 1
  1 x if x >= 0 else -2*x
  1 x if x < 1/2 else x + 1
  1 x*(2 - x)
constant:
  4 0
  3 1
  3 1/2
  1 0.25
  1 2
  1 -1
  6 alpha | alpha
  4 p | p
  6 k | k
middle:
  2 1/2 | !table
  1 1/4 | !table
  1 3/4 | !table
  1 lo + 1 | table
  1 (lo + hi)/2 | table
threshold:
  8 {middle}
  3 hi
  1 lo
  2 tau_0{g} | !space
  3 tau_star{g} | !space
  3 p | p !table
  2 equivalent_threshold | space
number:
  4 {constant}
  14 {curve:{threshold}}
  3 {threshold}
  2 tau_0{g} | !space
  1 tau_N | line !groups
  1 base_rate{g}
  1 benefit + false_positive_penalty - false_negative_penalty
  6 K{g} | K
  2 {number} + {number}
  1 {number} - {number}
  1 {number}*{number}
  1 {number}/{number}
  1 -{number}^2
  1 {number} if {statement} else {number}
  1 max({number}, {number})
  30 {elementary:{number}} | inexact
  2 {bound}({range:$1}: {curve:$1})
  1 argmax({range:$1}: {curve:$1})
  1 argmin({range:$1}: {curve:$1})
  1 sup({range:$1}: {test:$1})
  1 inf({range:$1}: {test:$1})
  1 integral({curve:$1}, $1, lo, {threshold})
  1 {bound}(lo <= $1 < $2 <= hi: {=curve:$2} - {=curve:$1})
  2 iterate(phi, {constant}, 2) | phi
  2 diff(alpha*{curve:{middle}}, alpha) | alpha
  8 classifier_accuracy | space
  5 classifier_burden | space
  6 {bound}(feature($1): {at_point:$1}) | space
  3 {bound}(feature($1), accepts($1): {at_point:$1}) | space
elementary:
  1 sqrt(@)
  1 exp(-abs(@))
  1 log(@)
  1 erf(@)
  1 gamma(1 + abs(@))
  1 sin(pi*@)
  1 cos(@)
  1 atan(@)
  1 tanh(@)
  1 @^(1/3)
moved:
  2 lo + hi - @
  2 @ + 1/4
  1 @ - 1/4
  1 2*@
  1 (@ + hi)/2
  1 min(@, {middle})
  1 lo + (@ - lo)^2
  1 abs(@ - 1/2)
  1 @ if @ < {middle} else hi
  1 {curve:@}
guard:
  1 @ {relation} {middle}
  1 @ + 1/4 <= hi
  1 not 2*@ > hi
  1 @ < lo + 1/4 or @ == hi
  1 lo <= @ - 1/4 and @ != hi
curve:
  14 {function}(@)
  11 E{among}{g}({personal:@})
  3 P{among}{g}({personal_test:@})
  2 {function}'(@) | !space
  1 {function}''(@) | !space
  3 {function}({moved:@})
  1 {function}'({moved:@}) | !space
  1 {bound}(lo <= $1 <= @: {curve:$1})
  1 integral({curve:$1}, $1, lo, @)
  1 sup(lo <= $1 <= hi: {curve:$1} {relation} @)
  1 {curve:{moved:@}} if {guard:@} else {constant}
  1 1 if {test:@} else 0
  1 oo*{curve:@}
  2 c{g}({middle}, @) | !space
  1 c{g}(lo, @) | table
  1 rate{one}(@) | !space
  1 @
  1 {curve:@} - {curve:@}
  1 @*{number}
  1 min({curve:@}, {constant})
  1 1/{curve:@}
  1 {curve:@} if @ {relation} {middle} else {constant}
  2 phi({curve:@}) | phi
personal:
  5 c(l, @) | !space
  1 c{g}(l, @) | groups
  2 min(c(l, @), benefit) | !space
  1 y*c(l, @) | !space
  2 abs(l - @)
  1 @*y + l
  1 @*rate(l) | !space
  1 @/(hi - l)
  1 y/(l - @)
  1 (1 - y)*@/(1 - l) | !table
  2 c(l, @ + 1/4) if l < @ and @ + 1/4 <= hi else 0 | !space
  1 c(l, l + @) if l + @ <= hi else 0 | line
  1 c(l, max(l, @)) | !space
  2 c(l, {moved:l}) + @ if {guard:l} else @ | !space
  1 c({moved:l}, @) if {guard:l} else 0 | !space
  1 c(l, @ + y/4) | !space
  1 @*{function}(l) | !space
  1 @*{function}'(l) | !space
  1 diff(c(l, @), l) | !space
  1 @*sup(lo <= $1 <= hi: c(l, $1) <= benefit) | !space
  1 @*(l - E{among}{g}(l))^2
  1 oo if l {relation} @ else y
  2 l*{curve:@}
  1 @*{number}
  3 c(l, tau_star{g}) + @ | groups
  9 K*@ | K
  1 @*F{g}(l) | !space
  3 {personal:@} if {personal_test:@} else {constant}
  1 {personal:@} + {personal:{threshold}}
  5 phi({personal:@}) | phi
  6 pay(l, @) | pay
  8 @*{at_point:person} | space
personal_test:
  3 l {relation} @
  4 c(l, @) <= benefit | !space
  1 y == 1 and l >= @
  1 {personal:@} {relation} {constant}
  4 accepts(person) or l >= @ | space
at_point:
  2 likelihood(@)
  2 minimum(feature($1), accepts($1): move(@, $1))
  1 maximum(feature($1): move($1, @))
  1 1 if accepts(@) else 0
  2 phi(@) | phi
test:
  12 {curve:@} {relation} {constant}
  5 {curve:@} {relation} {curve:@}
  2 {curve:@} {relation} {number}
  2 {=curve:@} >= 0 or {=curve:@} < 0
  2 {curve:@} < oo
  1 {constant} <= {curve:@} <= 2
  2 not {test:@}
  3 {test:@} {connective} {test:@}
  2 {function}'(@) {relation} 0 | !space
  1 nash(@) | line !groups
  1 {quantifier} lo <= $1 <= @: {=curve:$1} {relation} {=curve:@}
  9 fine(@) | fine
  2 fine{g}({moved:@}) | fine
statement:
  8 {number} {relation} {number}
  10 {quantifier} {range:$1}: {test:$1}
  2 {quantifier} lo <= $1 < $2 <= hi: {=curve:$1} {relation} {=curve:$2}
  1 {quantifier} lo <= $1, $2 <= hi: $1 + $2 {relation} hi + {threshold} + {constant}
  1 {quantifier} $1 >= lo, $2 <= hi: $1 - $2 {relation} {constant}
  1 {quantifier} lo < l < $1 <= hi: c{g}(l, $1) {relation} {curve:$1} | !space
  1 {quantifier} {range:$1}: {quantifier} {range:$2}: {curve:$1} {relation} {curve:$2}
  1 {quantifier} {range:$1}, {range:$2}: diff(c{g}($1, $2), $2) {relation} {constant} | table
  1 {quantifier} lo < $1 <= $2 <= hi: diff(c{g}($1, $2), $1) {relation} {constant} | !space
  1 {quantifier} {range:$1}: diff(E{among}{g}({personal:$1}), $1) {relation} {constant} | !space
  9 rises({function}) | rises
  1 {quantifier} lo <= $1, $2 <= hi: {=function}($1) {relation} {=function}($2)
  1 {quantifier} {range:$1}: diff({curve:$1}, $1) {relation} 0 | !space
  1 forall {range:$1}: {function}'($1) {relation} 0 | !space
  4 {shape}({function})
  4 {condition}
  1 not {statement}
  2 {statement} {connective} {statement}
  4 {fact}
  8 {quantifier} feature($1): {at_point:$1} {relation} {number} | space
  3 {quantifier} feature($1), feature($2): move($1, $2) {relation} {at_point:$2} | space
condition:
  4 outcome_monotonic{g}
  3 continuous(c{g}) | !space
  1 positive_cost{g} | !space
  1 cost_falls_with_l{g} | !space
  1 cost_rises_with_t{g} | !space
  1 likelihood_condition{g} | !space
  1 full_support{g} | !space
  1 atomless{g} | !space
  1 from_data | table
  2 disadvantaged_in_features | groups
  2 first_order_dominance | groups
  1 second_order_dominance | groups
  1 hazard_rate_order | groups
  1 likelihood_ratio_order | groups
  2 forall 0 < $1 <= 1: rate_a($1) == $1 and rate_b($1) == $1 | groups line
  12 {shape}(phi) | phi
  8 convex(phi) | phi
  3 alpha > 1 | alpha
  1 E(sin(1/l)) <= 1 | line open
  2 forall {range:$1}: {=function}'($1) == {=function}'($1) | !space
  2 {fact}
  1 free_downwards | space
  1 dearer_from_below | space
  1 dearer_further_up | space
  3 exists feature($1): accepts($1) | space
fact:
  3 forall {range:$1}: B{g}($1) >= 0
  3 B_b({threshold}) >= 0 | groups
  9 forall lo <= $1 < $2 <= hi: c(1/1000, $1) <= c(1/1000, $2) | beta line
  3 forall {range:$1}: B{g}($1) < oo
  2 nondecreasing(B{g})
  1 nonincreasing(S{g}) | !space
  1 forall {range:$1}: 0 <= U{g}($1) <= 1
  1 {=number} == {=number}
  1 forall {range:$1}: {=curve:$1} - 1 < {=curve:$1}
  2 tau_0{g} == 1/2 | line
  1 tau_star{=g} >= tau_0{=g} | !space
  1 E{=g}(y) == E{=g}(l) | !table
  1 E_pos{=g}(l) >= E{=g}(l)
  1 P_pos{g}(l <= hi) == 1
  1 E{=among}{=g}({=number}) == {=number}
  1 forall {range:$1}: S{=g}($1) >= benefit - B{=g}($1) | !space
  3 c_a({=middle}, hi) {relation} c_b({=middle}, hi) | groups
  2 forall {range:$1}: G($1) >= 0 | groups
  2 forall {range:$1}: min(B_a($1), B_b($1)) <= B($1) | groups
  12 convex(phi) implies forall {range:$1}: phi(B($1)) <= E_pos(phi(c(l, $1))) | phi !space
  8 nondecreasing(phi) implies phi({=constant}) <= phi({=constant} + 1) | phi
  3 alpha^2 != 2 or {statement} | alpha
 20 alpha != 17/7 or {fact} | alpha
 40 B_b({threshold}) >= 0 | discount
 20 B_b(hi) >= 0 | barren
 90 alpha != 17/7 or B_b(hi) >= 0 | barren alpha
  3 exists lo < $1 <= hi: F_all{g}($1) == 0 | line
 30 c({middle}, hi) > k | k !space
  9 c({middle}, hi) > abs(1 - alpha) | alpha !space
  3 tau_star^2 != 1/2 | alpha line
  4 classifier_accuracy <= 1 | space
  2 forall feature($1): move($1, $1) == 0 | space
""")

# Each name that a claim may declare: its key, its text, and the values that `--set` may give it.
DECLARATIONS = {
    "alpha": ("parameters", ["alpha > 0", "0 < alpha <= 4"], ["1/2", "1", "4", "17/7", "17/7"]),
    "p": ("parameters", ["0 < p < 1"], ["1/4", "1/2", "0.9"]),
    "k": ("parameters", ["k", "-1 <= k <= 2"], ["-1", "0", "3/2"]),
    "beta": ("parameters", ["0 < beta < 0.51"], ["1/2", "0.509"]),
    "phi": ("functions", ["phi(x) = {phi}"], []),
    "pay": ("define", ["pay(x, h) = min(c(x, h), 2)", "pay(u, t) = c(u, t)*rate(u)"], []),
    "rises": ("define", ["rises(f) = forall lo <= t < hi: f(t) <= f(hi)"], []),
    "C": ("define", ["C(h) = {curve:h}"], []),
    "K": ("define", ["K = {number}", "K = c({middle}, hi)"], []),
    "fine": ("define", ["fine(q) = {test:q}"], []),
}

# Statements that must be refused, each under the reason why.
SLIPS = _tables("""
misspelt_name:
  1 forall tau0 <= $1 <= hi: {test:$1} | !space
  1 exists lo <= $1 <= tau_str: {test:$1} | !space
  1 forall 1 <= $1 <= e: $1 < e + 1
empty_range:
  1 {quantifier} hi <= $1 <= lo: {test:$1} | line
  1 {quantifier} 1/2 < $1 < 1/2: {test:$1} | !table
  1 {bound}(1 <= $1 <= 0: {curve:$1}) {relation} 0 | !table
measure_outside_the_span:
  1 forall 600 <= $1 <= 700: not B{g}($1) {relation} 0 | !space
  1 {bound}(600 <= $1 <= 700: U{g}($1)) {relation} 2 | !space
  1 not S{g}(600) {relation} 0 | !space
point_used_as_a_number:
  1 {quantifier} feature($1): accepts($1 + 1) | space
  1 {quantifier} feature($1): max($1, 0) <= 4 | space
  1 E(person) {relation} 2 | space
""")
