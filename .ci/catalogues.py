"""Asks real catalogues the questions whose answers must never change."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PROGRAMS, SHARED = map(Path, sys.argv[1:3])
# A model's folder, or --fit for a build that has that feature.
IS_FITTING = sys.argv[3:] == ["--fit"]
MODEL = sys.argv[3] if sys.argv[3:] and not IS_FITTING else None
MARS = "Quel temps fera-t-il demain sur Mars ?"


def policy_for(data: Path, folder: str) -> Path:
    policy = Path(folder) / f"{data.name}.toml"
    shipped = re.sub(r"(?m)^synonyms.*", "", Path("policy.toml").read_text())
    shipped = shipped.replace('lock = "articles"', 'lock = "off"')
    if MODEL:
        shipped = shipped.replace('"bm25"', f'"hybrid"\nmodel = {json.dumps(MODEL)}\n')
    policy.write_text(shipped.replace('dir = "data"', f"dir = {json.dumps(str(data))}"))
    return policy


def ask(policy: Path, question: str) -> Any:
    command = [str(PROGRAMS / "supportkb-agent"), "--policy", str(policy), question]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def supportkb(policy: Path, *arguments: str) -> Any:
    command = [str(PROGRAMS / "supportkb"), "--json", "--policy", str(policy), *arguments]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def first_hit(policy: Path, question: str) -> Any:
    return supportkb(policy, "search", question)["hits"][0]


def labour_law(folder: str) -> None:
    policy = policy_for(SHARED / "eval/fr-travail", folder)
    answer = ask(policy, "Quelle est la durée de la période d'essai ?")
    assert answer["title"] == "La période d’essai", answer
    assert answer["citation"]["source"] == "knowledge.json" and "durée" in answer["answer"]
    assert ask(policy, MARS)["status"] == "insufficient_context"


def reference(folder: str) -> None:
    """The cases hold on the reference's catalogue with no synonym to help."""
    data = Path(folder) / "reference"
    data.mkdir()
    shutil.copy(SHARED / "reference/knowledge.json", data)
    policy = policy_for(data, folder)
    for question in (
        "Je ne peux plus me connecter à mon compte",
        "reinitialiser mdp oublie",
        "j'ai oublié mon mot de pase",
    ):
        assert ask(policy, question).get("article_id") == "kb-001", question
    assert first_hit(policy, "prelevement inconnu")["id"] == "kb-003"
    assert first_hit(policy, "récupérer des fichiers supprimés")["id"] == "kb-004"
    assert ask(policy, "Ma carte de cantine est bloquée")["status"] == "insufficient_context"
    assert ask(policy, MARS)["suggestions"] == []
    if MODEL:
        assert first_hit(policy, "Impossible de me connecter")["id"] == "kb-001"
        assert first_hit(policy, "I forgot my password")["id"] == "kb-001"
    wrong = 0.0
    for name in ("fr-piaf", "fr-travail"):
        questions = str(SHARED / "eval" / name / "questions.jsonl")
        wrong += supportkb(policy, "eval", questions)["rankers"][0]["wrong"]["value"] / 2
    print(f"abstained on {1 - wrong:.1%} of the questions about other subjects")
    assert wrong <= 0.03


def help_centre(folder: str) -> None:
    corpus = SHARED / "corpora/demarches-faq"
    policy = policy_for(corpus, folder)
    served = {one["source"]: one["title"] for one in supportkb(policy, "check")["articles"]}
    stated = {
        str(page.relative_to(corpus)): re.findall(r'(?m)^title: "(.*)"', page.read_text())[
            0
        ].strip()
        for page in corpus.rglob("*.md")
    }
    assert served == stated and len(served) == 45
    for question, title in (
        ("mon numero siret est refusé", "Erreur SIRET lors d’un dépôt de dossier"),
        ("comment modifier mon mot de passe ?", "Je veux changer mon mot de passe"),
        ("Est-ce que ça marche avec Firefox ?", "Quels sont les navigateurs supportés ?"),
    ):
        assert first_hit(policy, question)["title"].split() == title.split(), question


def translations(folder: str) -> None:
    policy = policy_for(SHARED / "corpora/organicmaps-faq", folder)
    for question, language in (
        ("How do I import bookmarks?", "en"),
        ("Comment importer des signets ?", "fr"),
    ):
        hits = supportkb(policy, "search", question)["hits"]
        served = {one["id"]: one for one in supportkb(policy, "check")["articles"]}
        families = [served[hit["id"]]["family"] for hit in hits]
        assert len(set(families)) == len(families) and "import" in hits[0]["id"], hits
        assert served[hits[0]["id"]]["language"] == language, hits[0]


def means(sets: list[Any], *names: str) -> list[float]:
    found = [statistics.mean(100 * measured[name]["value"] for measured in sets) for name in names]
    print(", ".join(f"{name} {mean:.1f}" for name, mean in zip(names, found, strict=True)))
    return found


def figures(folder: str) -> None:
    """The weights are reproduced, and the held-out means do not drop."""
    sets = Path(folder) / "sets"
    for name in ("eval", "pages"):
        shutil.copytree(SHARED / name, sets, dirs_exist_ok=True, copy_function=shutil.copyfile)
    policy = policy_for(sets, folder)
    report = supportkb(policy, "fit", str(sets))
    assert report["fitted"] == report["shipped"], report["fitted"]
    flat = [measured for _, measured in report["held_out"] if not measured["complete"]]
    pages = [measured for _, measured in report["held_out"] if measured["complete"]]
    hit, correct, wrong = means(flat, "hit_at_1", "correct", "wrong")
    assert len(flat) == 5 and hit >= 69.5 and correct >= 33.0 and wrong <= 8.0
    correct, complete, wrong = means(pages, "correct", "complete", "wrong")
    assert len(pages) == 3 and correct >= 23.9 and complete >= 20.3 and wrong <= 6.9


def hybrid_figures(folder: str) -> None:
    """With the shipped weights, on one set in each language: embedding is slow unoptimised."""
    runs = []
    for name in ("en-mattress", "fr-piaf"):
        data = SHARED / "eval" / name
        report = supportkb(policy_for(data, folder), "eval", str(data / "questions.jsonl"))
        runs.append(report["rankers"][0])
    hit, correct, wrong = means(runs, "hit_at_1", "correct", "wrong")
    assert hit >= 79.0 and correct >= 40.0 and wrong <= 6.2


with tempfile.TemporaryDirectory() as scratch:
    reference(scratch)
    usual = (figures,) if IS_FITTING else (labour_law, help_centre, translations)
    for check in (hybrid_figures,) if MODEL else usual:
        check(scratch)
print("real catalogues: ok")
