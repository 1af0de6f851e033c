"""Which ensembles have members with answers of their own, and which of those simply vote."""

from ensemble_core.analysis.diversity import with_voters
from ensemble_core.methods.combiners.families import needs_out_of_fold
from ensemble_core.methods.ensembles.tuning import TUNED
from ensemble_core.methods.spec import Method
from ensemble_core.views.options import ranked
from ensemble_core.views.view import LeftOut, NeedsMethod, View, for_classes

NO_VOTERS = "This needs an ensemble of voters, such as bagging or a forest."
NO_VOTE = "This needs members that vote, as in a forest, and that are not combined by learning."


def untuned(method: Method) -> Method:
    return method.base if method.spec == TUNED else method


def ensembles(view: View) -> list[Method]:
    """Those whose members' answers are stored, best first."""
    return [method for method in ranked(view) if method in view.computed(with_voters)]


def voting_ensembles(view: View) -> list[Method]:
    """A stacker or a gate learns how to combine its members, so their vote says little about it."""
    return [method for method in ensembles(view) if _is_vote(untuned(method))]


def _is_vote(method: Method) -> bool:
    if method.spec.role == "combiner":
        return not needs_out_of_fold(method)
    return (method.spec.role, method.spec.idea) != ("ensemble", "hybrid")


class OfMembers(View):
    """A view of the members' answers on held-out rows."""

    def check(self) -> None:
        if not ensembles(self):
            raise NeedsMethod(NO_VOTERS)

    def left_out(self) -> LeftOut:
        others = [method for method in ranked(self) if untuned(method).spec.role != "learner"]
        voters = ensembles(self)
        return {"there are no members with answers of their own": [m for m in others if m not in voters]}


class OfVotes(OfMembers):
    """A view of the members' vote."""

    expert = True
    suits = staticmethod(for_classes)

    def check(self) -> None:
        if not voting_ensembles(self):
            raise NeedsMethod(NO_VOTE)

    def left_out(self) -> LeftOut:
        voting = voting_ensembles(self)
        learned = [method for method in ensembles(self) if method not in voting]
        return {**super().left_out(), "the members are combined by learning": learned}
