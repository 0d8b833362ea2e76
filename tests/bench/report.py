"""Interleaves contenders, and reports ratios with their spread."""

from statistics import median


class Report:
    def __init__(self, rounds, seconds):
        self.rounds = rounds
        self.seconds = seconds
        self.all_met = True
        self._rows = []

    async def interleave(self, contenders, unit, fresh_rounds=None):
        """Runs each once a round, in rotating order, after a round to warm up that is not kept.

        A machine's speed drifts, so only figures of the same round are compared. Long jobs that
        start afresh each time need no warming up, and get at most `fresh_rounds`.
        """
        names = list(contenders)
        figures = {name: [] for name in names}
        kept = min(fresh_rounds or self.rounds, self.rounds)
        for turn in range(kept + (not fresh_rounds)):
            first = turn % len(names)
            for name in names[first:] + names[:first]:
                figures[name].append(await contenders[name]())
            print(".", end="", flush=True)
        print()
        figures = {name: values[-kept:] for name, values in figures.items()}
        self.print_medians(figures, unit)
        return figures

    def print_medians(self, figures, unit):
        for name, values in figures.items():
            print(f"  {name:46}{median(values):>12,.2f} {unit}", flush=True)

    def ratio(self, measure, ours, theirs, **target):
        ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
        shown = f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
        self.figure(measure, median(ratios), shown, **target)

    def growth(self, doing, small, large, small_megabytes, large_megabytes):
        """For a job at one size and at ten times that."""
        self.ratio(f"Time to {doing}", large, small, at_most=12)
        high = max(large_megabytes)
        more = high - max(small_megabytes)
        self.figure("Its memory", high, f"{high:.0f} MB")
        self.figure("Its growth over the smaller job's", more, f"{more:.1f} MB", at_most=5)

    def figure(self, measure, value, shown=None, *, at_least=None, at_most=None):
        target, verdict = "", ""
        if at_least is not None or at_most is not None:
            is_met = value <= at_most if at_least is None else value >= at_least
            target = f"<= {at_most}" if at_least is None else f">= {at_least}"
            verdict = "met" if is_met else "MISSED"
            self.all_met &= is_met
        self._rows.append(f"{measure:66}{shown or value!s:>26}  {target:8}{verdict}")

    def print_summary(self):
        print("\nRatios are medians over the rounds, with the lowest and the highest.")
        print(*self._rows, sep="\n")
