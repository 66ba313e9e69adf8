from tests.made_series import sales, saved


def test_the_network_gains_an_input_with_an_edit_and_loses_it_on_undo(app, tmp_path):
    app.drop_file(saved(sales(), tmp_path))
    document = app.window.document
    before = document.project.graph
    document.edit_dataset("Add holidays", document.project.dataset.choosing(holidays="DE"))
    app.settle()
    assert "plan" in {node.id for node in document.project.graph.nodes}
    app.train()
    assert document.project.model.encoding.planned == 1
    while document.undo_stack.canUndo():
        document.undo_stack.undo()
    app.settle()
    assert document.project.graph == before
