"""What a worker is told."""

from .request import WorkerRequest


def brief(request: WorkerRequest) -> str:
    def listing(level: str) -> str:
        return "\n".join(f"- {request.worktree / path}" for path in request.paths(level)) or "- nothing"

    ending = "by calling `concorde_result`" if request.backend == "pi" else "with the structured result"
    sections = [
        f"# Concorde worker task ({request.task_type})",
        f"The project is in {request.worktree}. You work in a scratch folder, so name its files by absolute path.",
        "## Task",
        request.instructions.strip(),
        "## Your boundary",
        f"You may change:\n\n{listing('rw')}",
        f"You may read:\n\n{listing('ro')}",
        f"End {ending}. If you cannot do the task, end `blocked` and say why in `error`.",
    ]
    return "\n\n".join(sections) + "\n"


def retry_prompt(message: str) -> str:
    return f"The model's service failed for a moment: {message}\n\nGo on with your task.\n"
