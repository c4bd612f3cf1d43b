"""Speed, memory and search power, as ratios measured in one run."""
