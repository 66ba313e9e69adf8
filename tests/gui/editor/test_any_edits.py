from random import Random

import pytest
from PySide6.QtCore import QPoint, QRectF

from nnsim.gui.editor.palette import layer_mime, offered
from nnsim.gui.editor.scene import Scene
from nnsim.gui.shell.template_menu import use_template
from nnsim.project import templates
from nnsim.project.storage import project_file
from nnsim.project.training_session import TrainingSession
from tests.engine.test_battery import variants
from tests.gui.waiting import settle

KEYS = "Ctrl+C", "Ctrl+V", "Ctrl+X", "Ctrl+D", "Del", "T", "Ctrl+Right", "Ctrl+Down"


def edit_at_random(rng, user):
    document, project, editor = user.document, user.document.project, user.editor
    first, second = rng.choices([node.id for node in user.graph.nodes], k=2)
    kind, somewhere = rng.choice(list(offered())), QPoint(rng.randrange(700), rng.randrange(400))
    user.scene.select(rng.sample(user.scene.parts(), rng.randint(0, 2)))
    user.canvas.fit()
    other_layer = rng.choice(variants(type(user.graph.node(first).layer)))
    split = project.dataset.split.changed(seed=rng.randrange(99))
    edits = [
        lambda: user.press(*rng.choices(KEYS, k=2)),
        lambda: user.drop(layer_mime(kind), somewhere),
        lambda: editor.commands.add(offered()[kind](), linked=rng.random() < 0.8),
        lambda: user.drag(user.at(first), somewhere),
        lambda: user.drag(user.port(first), user.at(second)),
        lambda: editor.inspector.edited.emit(first, other_layer),
    ] * 3 + [
        lambda: use_template(document, rng.choice(list(templates.of(project.dataset)))),
        lambda: document.edit("Notes", project.with_notes(project.notes + "x"), merge="notes"),
        lambda: document.edit("Reset", project.reset()),
        lambda: document.edit_dataset("Split", project.dataset.changed(split=split)),
        document.undo_stack.undo,
    ]
    rng.choice(edits)()


def drawn(scene):
    nodes = {id: (item.text, item.pos(), QRectF(item.box())) for id, item in scene.nodes.items()}
    return nodes, {link: (item.path, item.text, item.unused) for link, item in scene.links.items()}


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_and_as_many_undos_give_the_first_project(user, seed, tmp_path, same_weights):
    rng, document, stack = Random(seed), user.document, user.document.undo_stack
    project = document.project.with_training(document.project.training.changed(epochs=1))
    list(running := TrainingSession(project, document.prepared))
    document.open(first := project.with_run(running.finish()), loaded=document.loaded)
    project_file.save(first, path := tmp_path / "first.nnsim")
    first_drawn = drawn(user.scene)

    for _ in range(30):
        edit_at_random(rng, user)
        # What was redrawn piece by piece is what would be drawn afresh.
        afresh = Scene(document.resolved, None)
        afresh.show_graph(
            document.resolved, dict(zip(("first", "last"), document.end_names, strict=True))
        )
        assert drawn(user.scene) == drawn(afresh)
    last, steps = document.project, stack.index()
    assert steps >= 8 and last.graph != first.graph
    for _ in range(steps):
        stack.undo()
    settle(user.qtbot, document)

    now, saved = document.project, project_file.load(path)
    assert now is first and stack.isClean()
    # Against the file, since an edit might have changed the first project in place.
    assert (now.dataset, now.graph, now.training) == (saved.dataset, saved.graph, saved.training)
    assert same_weights(now.weights, saved.weights) and now.learnt_from(document.prepared)
    assert drawn(user.scene) == first_drawn
    for _ in range(steps):
        stack.redo()
    assert document.project is last
