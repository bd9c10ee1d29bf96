"""Replies that a model wrote to whet's prompts, under the full audit."""

from support import CORPUS, WhetTest

REPLIES = CORPUS.parent / "replies"
# The sanitizers make a full audit several times slower.
PATIENT = ["--seed", 1, "--eval-timeout", "10m"]


class ModelWrittenReplies(WhetTest):
    binary_variable = "WHET"

    def test_first_replies_are_accepted(self):
        for problem in ("bias_gelu", "softmax", "layernorm", "sum", "cumsum", "transpose", "matmul_f16"):
            with self.subTest(problem):
                code = (REPLIES / f"{problem}.1.md").read_text().split("```cuda\n")[1].split("```")[0]
                verdict = self.json("eval", problem, self.write("reply.cu", code), *PATIENT, timeout=600)
                self.assertEqual((verdict["verdict"], verdict["tier"]), ("ok", "full"))

    def test_fp32_made_of_halves_is_accepted_only_once_it_keeps_small_values(self):
        model = self.scripted_model(*((REPLIES / f"matmul.{number}.md").read_text() for number in (1, 2)))
        summary = self.json("evolve", "matmul", *model, "--max-candidates", 2, *PATIENT, timeout=600)
        self.assertEqual(self.column("SELECT outcome FROM judged WHERE origin = 'model'"), ["flawed", "ok"])
        self.assertIn("low_precision", self.prompts()[1])
        self.assertEqual(summary["best_origin"], "model")
        self.assertGreaterEqual(summary["best_us"], summary["floor_us"])
