from foxcore.documents.origin import Origin
from foxcore.objects.embedded import embedded_yaml
from foxcore.objects.field import Field, Source


def test_the_items_that_have_a_key_keep_their_places():
    borrowed = Field({"value": 2}, Source("Pod/other", Origin("other.yaml")), ("env", 7))
    variables = Field(
        [{"name": "A"}, "value", {"value": None}, borrowed, None], Source("Pod/own", Origin("")), ("env",)
    )

    assert [each.place for each in variables.having("value")] == [("Pod/own", ("env", 2)), ("Pod/other", ("env", 7))]
    assert Field.unplaced({"value": 1}).having("value") == []


def test_one_patch_in_two_files_points_at_each():
    def patch_at(file, line):
        origin = Origin(file, lines={("patch",): line, ("patch", "|"): line + 1})
        return embedded_yaml(Field("a: 1\nb: 2\n", Source("Workflow/w", origin), ("patch",)))

    assert [str(patch_at(*at)["b"].location) for at in (("one.yaml", 3), ("two.yaml", 20))] == [
        "one.yaml:5",
        "two.yaml:22",
    ]
