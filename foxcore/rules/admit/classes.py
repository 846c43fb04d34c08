"""What a pod writes must agree with what its PriorityClass and its RuntimeClass set."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.pods.pod import Pod
from foxcore.pods.requests import amounts
from foxcore.rules.admit.refusal import known_pods
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.policies import Policies
from foxcore.rules.survey import Survey

CLASS_CONFLICT = Rule(
    "class-conflict",
    "error",
    finds="A pod's `priority`, `overhead` or selector contradicts its PriorityClass or RuntimeClass, or two "
    "PriorityClasses are the default. Admission refuses it.",
    remedy="Leave the field to the class.",
)


def pods_agree_with_their_classes(survey: Survey) -> Iterator[Finding]:
    for pod in known_pods(survey):
        for at, problem in _conflicts(survey.policies.written.get(pod, pod), survey.policies):
            if not at.is_partly_open:
                message = f"{pod.name} {problem}. The pod is refused."
                yield CLASS_CONFLICT.at(at.cause, at.key, message, f"Remove `{at.key}`: the class sets it.")


def _conflicts(pod: Pod, policies: Policies) -> Iterator[tuple[Field, str]]:
    spec = pod.spec
    if spec["priority"].is_set:
        name = policies.priority_class_of(pod)
        declared = policies.named("PriorityClass", name)
        value = (declared["value"].integer or 0) if declared else None if name else 0
        if value is not None and value != spec["priority"].integer:
            yield spec["priority"], f"sets its own priority, and {name or 'having no class'} gives it {value}"
    if runtime := policies.named("RuntimeClass", spec["runtimeClassName"].text):
        for key, label in runtime["scheduling"]["nodeSelector"].entries().items():
            if key in spec["nodeSelector"] and (own := spec["nodeSelector"][key]).text != label.text:
                yield own, f"selects {key}={own.text}, and {runtime.source.object} selects {label.text}"
        if spec["overhead"] and amounts(spec["overhead"]) != amounts(runtime["overhead"]["podFixed"]):
            yield spec["overhead"], f"sets an overhead that is not that of {runtime.source.object}"
    elif spec["overhead"] and not spec["runtimeClassName"]:
        yield spec["overhead"], "sets an overhead, which only a RuntimeClass may give it"


def one_class_is_the_default(survey: Survey) -> Iterator[Finding]:
    defaults = survey.policies.default_priority_classes
    for other in defaults[1:]:
        message = f"{defaults[0].source.object} is the default already, so the second to be created is refused."
        yield CLASS_CONFLICT.at(other["globalDefault"], "globalDefault", message, "Keep it on one class.")
