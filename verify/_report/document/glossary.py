"""The built-in names in words. They are for reading only: the definitions are what is checked."""

MEASURES = {
    "base_rate": "the share of positives",
    "F": "the distribution function of the positives",
    "F_all": "the distribution function of the whole population",
    "B": "the social burden",
    "B_all": "the burden on the whole population",
    "S": "the surplus of the positives",
    "S_all": "the surplus of the whole population",
    "U": "the institution's accuracy",
    "G": "the social gap",
    "c": "the cost",
    "tau_0": "the best threshold when nobody moves",
    "tau_star": "the Stackelberg threshold",
    "tau_N": "the lowest Nash threshold",
    "nash": "the test for a Nash equilibrium",
    "equivalent_threshold": "the least likelihood that the classifier accepts",
    "classifier_burden": "the classifier's social burden",
    "classifier_accuracy": "the classifier's accuracy",
}

CONDITIONS = {
    "positive_cost": "every move up has a positive cost",
    "cost_falls_with_l": "a threshold costs less to reach from a higher likelihood",
    "cost_rises_with_t": "a higher threshold costs more to reach",
    "outcome_monotonic": "the cost is outcome monotonic",
    "likelihood_condition": "the cost meets the likelihood condition",
    "disadvantaged_in_features": "group b is disadvantaged in features",
    "full_support": "every interval of likelihoods has mass",
    "atomless": "the population has no atoms",
    "first_order_dominance": "group a's positives dominate group b's in the first order",
    "second_order_dominance": "group a's positives dominate group b's in the second order",
    "hazard_rate_order": "group a's positives dominate group b's in the hazard-rate order",
    "likelihood_ratio_order": "group a's positives dominate b's in the likelihood-ratio order",
    "free_downwards": "a move costs something exactly when it raises the likelihood",
    "dearer_from_below": "a move up costs more from a lower likelihood",
    "dearer_further_up": "a move up costs more to a higher likelihood",
}

PROPERTIES = {
    "increasing": "is strictly increasing",
    "nondecreasing": "never falls",
    "decreasing": "is strictly decreasing",
    "nonincreasing": "never rises",
    "quasiconcave": "is quasiconcave",
    "convex": "is convex",
    "concave": "is concave",
    "continuous": "is continuous",
}

MEANS = {
    "E": (r"\mathbb{E}", "the mean over everyone"),
    "E_pos": (r"\mathbb{E}^{+}", "the mean over the positives"),
    "E_neg": (r"\mathbb{E}^{-}", "the mean over the negatives"),
    "P": (r"\mathbb{P}", "the share of everyone"),
    "P_pos": (r"\mathbb{P}^{+}", "the share of the positives"),
    "P_neg": (r"\mathbb{P}^{-}", "the share of the negatives"),
}
