"""What claims are drawn from. A new form of the language is one more line here.

A line is a weight, a template, and after `|` the tags that the setting must have, or lack (`!`).
In a template, `{kind}` draws from another table, and `{kind:e}` puts `e` for that table's `@`.
`{=kind}` is the same draw each time in one template. `$1` and `$2` are new variables, and `$g` and
`$h` new ones for groups. `{first}`, `{second}` and `{name}` are groups' names. `{at:x}` is the
score that stands where `x` does in [0, 1], and `{place:e}` is the reverse.

The tags are `table`, `space`, `line` (neither), `groups`, `ab` (two are called a and b), `unit`
(scores are likelihoods), those of `SCALES`, `open` (the claim is to have blanks), `inexact` (it
may need enclosures), `discount` (the second group's cost may leave the class), `barren` (it has no
positives), `traits`, `typed` (a cost has one), `all_typed` (every cost has), and each name that
the claim declares.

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
        rows = re.findall(r"^ +(\d+)(.*?)(?:\|([ \w!]*))?$", lines, re.MULTILINE)
        found[kind] = [Rule(int(n), text.strip(), tuple(tags.split())) for n, text, tags in rows]
    return found


# These are pieces of a formula, which take no brackets.
WORDS = _tables("""
g:
  3
  3 _{name} | groups
  2 _{second} | groups
one:
  1 | !groups
  2 _{name} | groups
top:
  1 hi | !topless
  1 {at:1} | topless
bottom:
  1 lo | !bottomless
  1 {at:0} | bottomless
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
  1 lo <= @ <= tau_star{g} | !space !typed
  1 @ in [lo, hi)
  1 @ in ({middle}, {top}]
  1 lo <= @ <= hi + 1/4
  1 @ >= {middle}
  4 {at:0} <= @ <= {at:alpha} | alpha !table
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
  3 G | ab
  6 phi | phi
  6 C{g} | C
law:
  4 Atom({score})
  8 1/2*Atom({score}) + 1/2*Atom({score})
  4 1/4*Atom({score}) + 1/4*Atom({score}) + 1/2*Atom({score})
  6 Uniform({at:0}, {at:1})
  2 Uniform({at:1/4}, {at:3/4})
  1 Beta(2, 2) | !endless
  1 Beta(2, 1) | half
  2 Density(2*{place:l}) | !endless
  1 Density(3 if l < {at:1/2} else 1) | !endless
  1 Cdf({place:l}^2) | !endless
  1 Cdf({place:l}/2 if l < {at:1/2} else (1 + {place:l})/2) | !endless
  2 1/2*Uniform({at:0}, {at:1}) + 1/2*Atom({score})
  6 Density(1/(1 + abs(l))^2) | endless
  4 Density(1/(1 + abs(l))^3) | endless
  3 Density(1/(1 + abs(l))^5) | endless
  2 Density(1/(1 + l^2)) | endless
  2 Density(1/(1 + l)^2 if l > 0 else 1/(1 - l)^4) | whole
  3 Cdf({position}) | endless
  2 1/2*Density(1/(1 + abs(l))^2) + 1/2*Atom({score}) | endless
  3 Normal({at:1/2}, {spread}) | inexact
  2 Logistic({at:1/2}, {spread}) | inexact
  2 Exponential(1/{spread}) | inexact !negative
  6 Normal({score}, {spread}) | inexact endless
  9 p*Atom({score}) + (1 - p)*Atom({score}) | p
  3 Uniform({at:0}, {at:p}) | p
  3 1/2*Atom({at:p}) + 1/2*Atom({at:1}) | p
score:
  1 {at:1/8}
  2 {at:1/4}
  3 {at:1/2}
  1 {at:0.6}
  2 {at:3/4}
  2 {at:1}
spread:
  1 ({at:1/2} - {at:1/4})
position:
  1 {place:l} | !endless
  1 (l/(1 + l)) | half
  1 (1/(1 - l)) | bottomless !topless
  1 ((1 + l/(1 + abs(l)))/2) | whole
theta:
  5 1/2*Atom(1/2) + 1/2*Atom(1)
  1 Atom(1/4)
  3 Uniform(0, 1)
  2 Uniform(1, 3)
  1 1/2*Atom(0) + 1/2*Atom(2)
  1 1/2*Uniform(1/2, 1) + 1/2*Atom(1/4)
  1 Beta(2, 1)
  1 Density(1/theta^2 if theta > 1 else 0)
  1 Density(1 if 1/2 <= theta <= 1 else 0)
  1 Cdf(min(max(theta, 0), 1)^2)
  2 Exponential(2) | inexact
  6 p*Atom(1/2) + (1 - p)*Atom(1) | p
noise:
  4 1/2*Atom(-1/4) + 1/2*Atom(1/4)
  3 Uniform(-1/4, 1/2)
  1 Density(1/(1 + abs(noise))^2)
  1 Density(1/(1 + abs(noise))^4)
  6 Normal(0, 1/4) | inexact
  2 Logistic(0, 1/4) | inexact
trait:
  1 theta | theta
  1 noise | noise
measure:
  3 B
  1 U
  1 S
  1 F
  1 B_all
  4 C | C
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
  1 3*(t^2 - l^2) | !table !negative
  1 min(4*(t - l), 1)
  1 max(4*(t - l) - 1, 0)
  1 t - l if t <= {middle} else 2 + t - l
  1 2*t*(t - l) | !table !negative
  1 2
  2 1/{place:l} - 1/{place:t} | !table !bottomless
  1 (t - l)/({at:1} - t) | !table !topless
  4 (t - l)/({at:1/2} - l) if l <= {at:1/2} else t - l | !table inexact
  9 4*({place:t} - {place:l}) | scaled !endless
  3 2*(t - l)/(1 + t - l) | endless
  5 0 if l <= lo else t - l | table
  3 1 + t - l if l <= lo else t - l | table
  1 sqrt(t - l) | inexact
  1 exp(t - l) - 1 | inexact
  20 alpha*(t - l) | alpha
  5 alpha + t - l | alpha
  4 alpha*(1/l - 1/t) | alpha unit
  30 (t - l) - beta*(t - l)^2 | beta unit
  6 (t - l)*(1 + phi(l)^2) | phi
  4 abs(phi(2*t)) + t - l | phi open
  1 benefit*(t - l)
  1 (t - l)/rate(l) | line unit
typed_cost:
  6 theta*{cost} | theta
  3 4*theta*(t - l) | theta
  1 (t - l)/theta if theta > 0 else oo | theta
  1 theta + t - l | theta
  2 max(t - l - noise, 0) | noise
  1 (t - l)*(1 + noise^2) | noise
  4 theta*max(t - l + noise, 0) | theta noise
odd_cost:
  3 (t - l)/(hi - t) | !topless
  2 (t - l)/(l - lo)^2 | !table !bottomless
  3 min(t - l, 2) | endless
  3 (t - l)/(1 + t - l) | endless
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
  6 theta*c(l, t) | theta
  4 c(l, t) - alpha | alpha open
rate:
  2 {position}
  2 {position}^2
  2 (1 + {position})/2
  2 {position}/2
  1 1/2
  1 1 - {position}/2
  1 1 - {position}/2 if l < {at:1/2} else 1/10
  1 1/4 if l <= {at:1/2} else 3/4
  1 min(2*{position}, 1)
  3 1 if l >= {at:2/5} else 0
  1 1 if l > {at:1/2} else 0
  1 max(2*{position} - 1, 0)
  1 0 if l == {at:1/2} else {position}
  1 1/2 if l < {at:1/2} else 0
  4 1/(1 + exp(-l)) | inexact endless
  4 p*{position} | p
  2 1 if l >= {at:p} else 0 | p
  2 1/(1 + phi(l)^2) | phi
own_rate:
  6 {rate}
  2 rate(l)/2
  2 rate(l)^2
  1 rate(l) if l > {at:1/2} else 0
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
  2 {at:1/2} | !table
  1 {at:1/4} | !table
  1 {at:3/4} | !table
  1 lo + 1 | table
  1 (lo + hi)/2 | table
level:
  3 1/2
  1 1/4
  1 1
  1 0
  3 p | p
threshold:
  8 {middle}
  3 {top}
  1 {bottom}
  2 tau_0{g} | !space
  3 tau_star{g} | !space !typed
  1 quantile(F{g}, {level}) | !space
  3 {at:p} | p !table
  2 equivalent_threshold | space
number:
  4 {constant}
  14 {curve:{threshold}}
  3 {threshold}
  2 tau_0{g} | !space
  1 tau_N | line unit !groups !typed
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
  1 quantile({function}, {constant}) | !space
  1 sum({curve:{bottom} + $1/4}, $1, 1, 2)
  1 sum($1*{number}, $1, {whole}, {whole})
  1 integral(min({curve:$1}, 1/(1 + abs($1))^2), $1, lo, hi) | endless
  3 {moment} | !space
  6 {moment} | endless
  2 share_{name} | groups
  4 {bound}(group($g): {of_group:$g}) | groups
  2 sum(group($g): share_$g*{of_group:$g}) | groups
  1 sum(group($g), $g != {name}: {of_group:$g}) | groups
  1 {bound}(group($g), group($h), $g != $h: {=of_group:$g} - {=of_group:$h}) | groups
  1 {bound}(group($g), {range:$1}: {measure}_$g($1)) | groups
  2 iterate(phi, {constant}, 2) | phi
  2 diff(alpha*{curve:{middle}}, alpha) | alpha
  8 classifier_accuracy | space
  5 classifier_burden | space
  6 {bound}(feature($1): {at_point:$1}) | space
  3 {bound}(feature($1), accepts($1): {at_point:$1}) | space
whole:
  1 -1
  1 0
  1 1
  1 2
moment:
  3 E{among}{g}({quantity})
  2 Var{among}{g}({quantity})
  2 Cov{among}{g}({quantity}, {quantity})
  2 E{among}{g}({quantity} | {personal_test:{middle}})
  1 Var{among}{g}({quantity} | {personal_test:{middle}})
quantity:
  6 l
  2 y
  1 l^2
  1 l*(2*y - 1)
  1 min(l, {middle})
  1 max(l, {middle})
  2 c(l, {middle})
  4 theta | theta
  2 theta*l | theta
  3 l + noise | noise
  3 l*noise | noise
of_group:
  6 {measure}_@({threshold})
  2 E{among}_@({personal:{middle}})
  1 P{among}_@(y == 1 | l >= {middle})
  1 Var{among}_@({quantity})
  1 base_rate_@
  1 share_@
  1 tau_0_@
  1 tau_star_@ | !typed
  1 c_@({middle}, {top}) | !typed
  1 E(c_@(l, {top}))
  1 rate_@({middle})
  1 {measure}_@'({middle})
  1 quantile(F_@, {level})
  1 1 if @ == {name} else 0
  6 K_@ | K
 12 gap(@, {name}, {threshold}) | gap
elementary:
  1 ln(@)
  1 Phi(@)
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
  2 {bottom} + {top} - @
  2 @ + 1/4
  1 @ - 1/4
  1 2*@
  1 (@ + {top})/2
  1 min(@, {middle})
  1 {bottom} + (@ - {bottom})^2
  1 abs(@ - 1/2)
  1 @ if @ < {middle} else {top}
  1 {curve:@}
guard:
  1 @ {relation} {middle}
  1 @ + 1/4 <= hi
  1 not 2*@ > hi
  1 @ < {bottom} + 1/4 or @ == {top}
  1 @ in [{middle}, hi)
  1 lo <= @ - 1/4 and @ != hi
curve:
  14 {function}(@)
  11 E{among}{g}({personal:@})
  3 P{among}{g}({personal_test:@})
  2 E{among}{g}({personal:@} | {personal_test:@})
  2 P{among}{g}({personal_test:@} | {personal_test:{middle}})
  1 P{among}{g}(y == 1 | l {relation} @)
  1 Var{among}{g}({personal:@})
  1 Cov{among}{g}({personal:@}, y)
  1 Cov{among}{g}(l, {personal:@} | {personal_test:{middle}})
  2 {bound}(group($g): {measure}_$g(@)) | groups
  1 sum(group($g): share_$g*{measure}_$g(@)) | groups
 12 gap({name}, {name}, @) | gap
  9 E{among}{g}({with_trait:@}) | traits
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
  2 c{g}({middle}, @) | !space !typed
  1 c{g}(lo, @) | table !typed
  1 rate{one}(@) | !space
  1 @
  1 {curve:@} - {curve:@}
  1 @*{number}
  1 min({curve:@}, {constant})
  1 1/{curve:@}
  1 (1 + abs({curve:@}))^-1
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
  1 @/({top} - l)
  1 y/(l - @)
  1 (1 - y)*@/(1 - l) | unit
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
  3 c(l, tau_star{g}) + @ | groups !typed
  9 K*@ | K
  1 @*F{g}(l) | !space
  3 {personal:@} if {personal_test:@} else {constant}
  1 {personal:@} + {personal:{threshold}}
  5 phi({personal:@}) | phi
  6 pay(l, @) | pay
  8 @*{at_point:person} | space
  1 {bound}(group($g): c_$g(l, @)) | groups
  1 sum(c(l, @)^$1, $1, 0, 2) | !space
  8 {with_trait:@} | traits
with_trait:
  3 {trait}*c(l, @)
  2 y if l + {trait} >= @ else 1 - y
  1 {trait}^2 + @*l
  1 @*({trait} - E{among}{g}({trait}))^2
  1 @/{trait}
  1 {trait}*B{g}(@)
  1 c(l, min(max(@ + {trait}, {bottom}), {top}))
  1 1 if (forall lo <= $1 <= @: c(l, $1) <= {trait}) else 0
  4 {trait}*pay(l, @) | pay
personal_test:
  3 l {relation} @
  4 c(l, @) <= benefit | !space
  1 y == 1 and l >= @
  1 y == 0 or l in (@, hi]
  3 l + {trait} {relation} @ | traits
  2 {trait} {relation} 1/2 and l <= @ | traits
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
  1 nash(@) | line unit !groups !typed
  1 {quantifier} lo <= $1 <= @: {=curve:$1} {relation} {=curve:@}
  2 {quantifier} group($g): {measure}_$g(@) {relation} {curve:@} | groups
  9 fine(@) | fine
  2 fine{g}({moved:@}) | fine
statement:
  8 {number} {relation} {number}
  10 {quantifier} {range:$1}: {test:$1}
  2 {quantifier} lo <= $1 < $2 <= hi: {=curve:$1} {relation} {=curve:$2}
  1 {quantifier} lo <= $1, $2 <= hi: $1 + $2 {relation} {top} + {threshold} + {constant}
  1 {quantifier} $1 >= lo, $2 <= hi: $1 - $2 {relation} {constant}
  1 {quantifier} lo < l < $1 <= hi: c{g}(l, $1) {relation} {curve:$1} | !space !typed
  1 {quantifier} {range:$1}: {quantifier} {range:$2}: {curve:$1} {relation} {curve:$2}
  1 {quantifier} {range:$1}, {range:$2}: diff(c{g}($1, $2), $2) {relation} {constant} | table !typed
  1 {quantifier} lo < $1 <= $2 <= hi: diff(c{g}($1, $2), $1) {relation} {constant} | !space !typed
  1 {quantifier} {range:$1}: diff(E{among}{g}({personal:$1}), $1) {relation} {constant} | !space
  9 rises({function}) | rises
  1 {quantifier} $1, $2 in [lo, {middle}]: {=curve:$1} {relation} {=curve:$2}
  1 {number} in [{constant}, {number})
  3 {quantifier} group($g): {of_group:$g} {relation} {number} | groups
  2 {quantifier} group($g), {range:$1}: {measure}_$g($1) {relation} {curve:$1} | groups
  2 {quantifier} group($g): {shape}({measure}_$g) | groups
  1 {quantifier} group($g): outcome_monotonic_$g {connective} continuous(c_$g) | groups
  2 {quantifier} group($g), group($h), $g != $h: {=of_group:$g} {relation} {=of_group:$h} | groups
  1 exists group($g): forall group($h), {range:$1}: B_$h($1) {below} B_$g($1) | groups
  9 {quantifier} group($g), group($h): gap($g, $h, {threshold}) {relation} 0 | gap
  6 {for_every_value} | traits
  6 {for_every_value} | typed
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
for_every_value:
  4 forall {range:$1}: c{g}({middle}, $1) {relation} {constant}
  2 forall {range:$1}: {trait} {relation} {constant} or $1 < {middle}
  1 forall lo < $1 < $2 <= hi: diff(c{g}($1, $2), $2) {relation} {trait}
  1 forall {range:$1}: exists lo <= $2 <= hi: c{g}({middle}, $2) + $1 {relation} {trait}
  1 exists {range:$1}: forall lo < $2 <= $1: c{g}($2, $1) {relation} {constant}
  2 forall group($g): c_$g({middle}, {top}) {relation} {constant} | groups
  1 forall {range:$1}: not (forall group($g): c_$g({middle}, $1) {relation} {trait}) | groups
  2 outcome_monotonic{g}
  1 continuous(c{g})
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
  2 disadvantaged_in_features | ab
  2 first_order_dominance | ab
  1 second_order_dominance | ab
  1 hazard_rate_order | ab
  1 likelihood_ratio_order | ab
  2 forall 0 < $1 <= 1: rate_{first}($1) == $1 and rate_{second}($1) == $1 | groups line unit
  2 forall group($g), lo < $1 < hi: F_$g($1) >= F_{first}($1) | groups
  4 E{among}{g}(abs(l)) < oo | endless
  4 E{g}({trait}) {relation} 1/2 | traits
  2 base_rate{g} > 0 | !space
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
  3 B_{second}({threshold}) >= 0 | groups
  9 forall lo <= $1 < $2 <= hi: c(1/1000, $1) <= c(1/1000, $2) | beta line unit !typed
  3 forall {range:$1}: B{g}($1) < oo
  2 nondecreasing(B{g})
  1 nonincreasing(S{g}) | !space
  1 forall {range:$1}: 0 <= U{g}($1) <= 1
  1 {=number} == {=number}
  1 forall {range:$1}: {=curve:$1} - 1 < {=curve:$1}
  2 tau_0{g} == {at:1/2} | line
  1 tau_star{=g} >= tau_0{=g} | !space !typed
  1 E{=g}(y) == E{=g}(l) | !table
  1 E_pos{=g}(l) >= E{=g}(l)
  1 P_pos{g}(l <= hi) == 1
  1 E{=among}{=g}({=number}) == {=number}
  1 forall {range:$1}: S{=g}($1) >= benefit - B{=g}($1) | !space
  3 c_{first}({=middle}, {top}) {relation} c_{second}({=middle}, {top}) | groups !typed
  2 forall {range:$1}: G($1) >= 0 | ab
  2 forall {range:$1}: min(B_{first}($1), B_{second}($1)) <= B($1) | groups
  12 convex(phi) implies forall {range:$1}: phi(B($1)) <= E_pos(phi(c(l, $1))) | phi !space
  8 nondecreasing(phi) implies phi({=constant}) <= phi({=constant} + 1) | phi
  3 alpha^2 != 2 or {statement} | alpha
 20 alpha != 17/7 or {fact} | alpha
 40 B_{second}({threshold}) >= 0 | discount
 20 B_{second}({top}) >= 0 | barren
 90 alpha != 17/7 or B_{second}({top}) >= 0 | barren alpha
  3 exists lo < $1 <= hi: F_all{g}($1) == 0 | line
 30 c({middle}, {top}) > k | k !space !typed
  9 c({middle}, {top}) > abs(1 - alpha) | alpha !space !typed
  3 tau_star^2 != 1/2 | alpha line !typed
  2 Var{among}{g}({quantity}) >= 0 | !space
  1 Cov{=among}{=g}(l, y)^2 <= Var{=among}{=g}(l)*Var{=among}{=g}(y)
  1 forall {range:$1}: 0 <= P{among}{g}(y == 1 | l >= $1) <= 1
  1 forall {range:$1}: P{=g}(l >= $1) > 0 implies E{=g}(l | l >= $1) >= $1
  1 F{=g}(quantile(F{=g}, {=level})) >= {=level} | !space
  2 base_rate{g} > 0 | !space
  1 P_pos{g}(y == 1) == 1 | !space
  3 forall {range:$1}: B($1) <= maximum(group($g): B_$g($1)) | groups
  2 E({=quantity}) == sum(group($g): share_$g*E_$g({=quantity})) | groups
  1 sum(group($g): share_$g) == 1 | groups
  1 share_{name} {relation} share_{name} | groups
  2 forall group($g): B_$g({threshold}) >= 0 | groups
  4 -oo < E{among}{g}(l) < oo | scaled
  3 E{=among}{=g}(l + 1) > E{=among}{=g}(l) | scaled
  2 E{among}{g}(l - l) == 0 | scaled
  2 E{=g}(l*y) + E{=g}(l*(1 - y)) == E{=g}(l) | scaled
  3 exists {range:$1}: F{g}($1) == {level} | scaled
  3 exists lo <= $1 <= hi: forall lo <= $2 <= hi: {=measure}($2) <= {=measure}($1) | scaled
  2 {bound}({range:$1}: abs($1 + {curve:$1})) < oo | scaled
  2 forall {range:$1}: $1 <= 1 | scaled
  2 lo <= tau_0{g} < oo | scaled
  6 E{=g}({=trait}*l) == E{=g}({=trait})*E{=g}(l) | traits
  4 0 < E{among}{g}({trait}) <= 1 | traits
  4 E_{first}({=trait}) == E_{second}({=trait}) | traits groups
  3 Var{g}({trait}) {relation} 0 | traits
  4 quasiconcave(U{g}) | typed
  4 classifier_accuracy <= 1 | space
  2 forall feature($1): move($1, $1) == 0 | space
""")

# Each name that a claim may declare: its key, its text, and the values that `--set` may give it.
DECLARATIONS = {
    "alpha": ("parameters", ["alpha > 0", "0 < alpha <= 4"], ["1/2", "1", "4", "17/7", "17/7"]),
    "p": ("parameters", ["0 < p < 1"], ["1/4", "1/2", "0.9"]),
    "k": ("parameters", ["k", "-1 <= k <= 2", "k in [-1, 2)"], ["-1", "0", "3/2"]),
    "beta": ("parameters", ["0 < beta < 0.51"], ["1/2", "0.509"]),
    "phi": ("functions", ["phi(x) = {phi}"], []),
    "pay": ("define", ["pay(x, h) = min(c(x, h), 2)", "pay(u, t) = c(u, t)*rate(u)"], []),
    "rises": ("define", ["rises(f) = forall lo <= t < {top}: f(t) <= f({top})"], []),
    "C": ("define", ["C(h) = {curve:h}"], []),
    "K": ("define", ["K = {number}", "K = c({middle}, {top})"], []),
    "gap": ("define", ["gap(one, other, q) = {=measure}_one(q) - {=measure}_other(q)"], []),
    "fine": ("define", ["fine(q) = {test:q}"], []),
}

# The ends of `scores`, the scores that stand for 0 and 1, and tags.
SCALES = [
    ([300, 850], (300, 850), ""),
    ([-1, 1], (-1, 1), "negative"),
    ([0, "5/2"], (0, "5/2"), ""),
    *[([0, "oo"], (0, 4), "endless topless half")] * 2,
    (["-oo", 0], (-4, 0), "endless bottomless negative"),
    *[(["-oo", "oo"], (-2, 2), "endless topless bottomless whole negative")] * 4,
]
GROUP_NAMES = [
    *[("a", "b")] * 8,
    ("high", "low"),
    ("b", "a"),
    ("high", "mid", "low"),
    ("a", "b", "rest"),
    ("young", "old", "very_old"),
    ("north", "south", "east", "west"),
]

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
  1 forall 900 <= $1 <= 950: not B{g}($1) {relation} 0 | !space !topless
  1 {bound}(900 <= $1 <= 950: U{g}($1)) {relation} 2 | !space !topless
  1 not S{g}(900) {relation} 0 | !space !topless
  2 not B{g}(hi) {relation} 0 | topless
  2 U{g}(lo) {relation} 1/2 | bottomless
sum_without_constant_whole_ends:
  1 forall 1 <= $1 <= 3: sum($2, $2, 1, $1) > 0
  1 sum($1, $1, 1, 5/2) > 0
misused_group:
  1 {quantifier} group($g): $g + 1 > 0 | groups
  1 {quantifier} group($g), group($h): $g < $h | groups
  1 argmax(group($g): share_$g) {relation} 1 | groups
  1 B_nobody({middle}) >= 0 | groups
  3 G({middle}) {relation} 0 | groups !ab
  1 first_order_dominance | groups !ab
trait_outside_a_mean:
  2 {trait} {relation} 1/2 | traits
  1 exists {range:$1}: {trait} {relation} $1 | traits
  1 {bound}({range:$1}: {trait}*$1) {relation} 0 | traits
  2 forall {range:$1}: {trait}*F{g}($1) {relation} 0 | traits
  4 tau_star{g} {relation} {middle} | all_typed
  2 E{g}(c(l, tau_star)) {relation} 1 | all_typed
  2 c{g}({middle}, {top}) {relation} 1 | all_typed
  2 forall {range:$1}: c{g}({middle}, $1) {relation} B{g}($1) | all_typed
point_used_as_a_number:
  1 {quantifier} feature($1): accepts($1 + 1) | space
  1 {quantifier} feature($1): max($1, 0) <= 4 | space
  1 E(person) {relation} 2 | space
""")
