"""What a view offers, and what it opens with. Methods come best first."""

from typing import NamedTuple

from ensemble_core.analysis.diversity import with_voters
from ensemble_core.analysis.scores import ranked
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method

Methods = tuple[Method, ...]


class Offer(NamedTuple):
    methods: Methods
    usual: Methods


def by_rows(study: Study) -> Offer:
    curved = tuple(method for method in ranked(study, study.metric()) if method.spec.curves)
    learners = [method for method in curved if method.spec.role == "learner"]
    return Offer(curved, tuple(dict.fromkeys([*curved[:2], *learners[:1]])))


def by_members(study: Study) -> Offer:
    growing = tuple(method for method in ranked(study, study.metric()) if len(study.outer_results(method)[0].sizes) > 1)
    return Offer(growing, tuple(method for method in growing if "members" in method.settings)[:4])


def voters(study: Study) -> Offer:
    voting = with_voters(study)
    ensembles = tuple(method for method in ranked(study, study.metric()) if method in voting)
    return Offer(ensembles, ensembles[:5])


def veto_class(study: Study) -> int:
    """The rarest class; 0 for a number."""
    counts = list(study.task.class_counts.values())
    return counts.index(min(counts)) if counts else 0
