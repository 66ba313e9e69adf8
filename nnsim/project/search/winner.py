"""The result of a search: an ordinary run of an ordinary project."""

from dataclasses import dataclass, replace

from nnsim.data.dataset import Prepared
from nnsim.engine.overrides import NO_OVERRIDES
from nnsim.engine.training_settings import Training
from nnsim.project.ensemble import ensemble_of
from nnsim.project.evaluation.evaluate import Evaluation
from nnsim.project.project import Project, Run
from nnsim.project.search.candidate import Candidate
from nnsim.project.search.selection import Plan


@dataclass(frozen=True, eq=False)
class Winner:
    members: tuple[Candidate, ...]  # several make an ensemble; with none, it is the user's network
    tried: int
    comparison: str  # with the user's network, on the folds; empty if there is none
    run: Run
    evaluations: dict[str, Evaluation]  # by part of the split
    prepared: Prepared
    test: Evaluation | None  # as the trials were judged: a series on its whole horizon

    @property
    def sentence(self) -> str:
        """What won, and how good it is on examples that had no say in that."""
        tried = f"Tried {self.tried:,} network{'s' * (self.tried != 1)}."
        if not self.members:
            won = "No comparison was finished, so your network was trained as it is."
        elif len(self.members) > 1:
            won = f"{tried} The winner is an ensemble of {len(self.members)}."
        else:
            first = self.members[0]
            name = "a variation of " * first.varied + f'"{first.origin}"'
            won = f"{tried} The winner is {name}."
        if self.run.stop == "asked":
            won += " Its training was cut short."
        if test := self.test:
            on = self.prepared.parts.held_out or "the test examples"
            return f"{won} On {on}, which the search never saw: {test.headline()}."
        return f"{won} With no test examples, there is no fair figure for it."

    def into(self, project: Project) -> Project:
        """The project with the winner's settings, and its run as the current one."""
        checkpoint = replace(self.run.checkpoint, run=project.next_run_number)
        run = replace(self.run, checkpoint=checkpoint)
        return self.noted_in(project).with_run(run).brought_back(run)

    def noted_in(self, project: Project) -> Project:
        """The project, knowing that a search picked this network, unless it is the user's own."""
        if all(each.is_yours for each in self.members):
            return project
        return project.with_searched(self.run.checkpoint.model.graph, self.run.training)


def designed(plan: Plan, project: Project, relearn: bool) -> Project:
    """The project to train. With `relearn`, an ensemble is refit with the validation data."""
    if not plan.members:
        return project
    first = plan.members[0]
    dataset, graph, training = first.dataset, first.graph, first.training
    if len(plan.members) > 1:
        networks = [(member.graph, _settled(member, 1)) for member in plan.members]
        graph, training = ensemble_of(networks, project.training.seed, relearn)
    elif first.varied:
        training = _settled(first, plan.stretch)
    # The old weights stay only for the sake of precomputed layers: a run starts from fresh ones.
    return replace(project, dataset=dataset, graph=graph, training=training, overrides=NO_OVERRIDES)


def _settled(candidate: Candidate, stretch: float) -> Training:
    training, epochs = candidate.training, candidate.outcome.epochs
    if training.rule.planned and not training.epochs:  # a schedule only works whole
        epochs = training.most_epochs or epochs
    return training.changed(epochs=round(epochs * stretch), most_epochs=None, relearn=False)
