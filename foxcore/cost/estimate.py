"""What the platform costs at list prices, before tax."""

from dataclasses import dataclass

from foxcore.cost.amount import Amount, total
from foxcore.cost.monthly import MonthlyItem, monthly_items
from foxcore.cost.rates import Rates
from foxcore.cost.runs import RunCost, run_costs
from foxcore.design import PricedDesign
from foxcore.objects.manifest import Json
from foxcore.rules.place.awake import awake_nodes
from foxcore.rules.survey import Survey


@dataclass(frozen=True)
class Cost:
    items: list[MonthlyItem]
    runs: list[RunCost]
    prices_as_of: str
    """The date of each price that was used, in a phrase."""

    @property
    def idle(self) -> Amount:
        return total(item.idle for item in self.items)

    @property
    def most(self) -> Amount:
        return total(item.most for item in self.items)

    @property
    def unknown_prices(self) -> list[str]:
        """The settings that would supply them."""
        return sorted(self.most.lacks)

    def to_json(self) -> Json:
        """An amount that lacks a price is null."""
        return {
            "idleMonthlyEur": self.idle.eur,
            "maxMonthlyEur": self.most.eur,
            "items": [
                {
                    "name": item.name,
                    "detail": item.detail,
                    "idleMonthlyEur": item.idle.eur,
                    "maxMonthlyEur": item.most.eur,
                    "keptAwakeBy": list(item.kept_awake_by),
                }
                for item in self.items
            ],
            "runs": [
                {
                    "name": run.template,
                    "nodes": run.nodes,
                    "deadlineSeconds": run.deadline_seconds,
                    "hourlyEur": run.hourly.eur,
                    "maxEur": run.most.eur if run.most else None,
                }
                for run in self.runs
            ],
            "pricesAsOf": self.prices_as_of,
            "unknownPrices": self.unknown_prices,
        }


def estimate_cost(platform: PricedDesign, survey: Survey | None = None) -> Cost:
    """Pass the platform's survey if it has been made already."""
    rates, survey = Rates(platform), survey or Survey(platform)
    items = list(monthly_items(platform, rates, awake_nodes(survey)))
    runs = sorted(run_costs(survey, rates, platform.billing), key=lambda run: run.template)
    dates = (f"{', '.join(sorted(things))}: {date}" for date, things in rates.dates.items())
    return Cost(items, runs, "; ".join(dates))
