"""The model client, against a scripted server on loopback."""

import json
import socket

from server import Response, Server, deltas, event, failure, stream
from support import WhetTest, reply, source

GOOD = reply("@time 40")
AT_ONCE = {"retry-after-ms": "1"}
KEY = "sk-not-a-real-key"


class Client(WhetTest):
    def serve(self, *script, model="openai:small"):
        self.server = Server(script)
        self.addCleanup(self.server.close)
        return ["evolve", "softmax", "--model", model, "--base-url", self.server.url]

    def ask_once(self, *script, flags=()):
        self.assertEqual(self.json(*self.serve(*script), "--max-candidates", 1, *flags)["best_us"], 40)
        self.assertEqual(len(self.server.requests), len(script))
        self.assertEqual(self.column("SELECT text FROM replies"), [GOOD])

    def test_a_stream_is_stored_with_its_tokens_and_only_what_was_set_is_sent(self):
        self.ask_once(stream(GOOD, thoughts="Hmm."))
        request = self.server.requests[0]
        messages = [{"role": "user", "content": self.whet("prompt", "softmax").stdout}]
        expected = {"model": "small", "messages": messages, "stream": True, "stream_options": {"include_usage": True}}
        self.assertEqual((request.path, request.body), ("/v1/chat/completions", expected))
        self.assertNotIn("Authorization", request.headers)
        stored = self.rows("SELECT thoughts, input_tokens, output_tokens, cached_tokens, cost_usd FROM replies")
        self.assertEqual(stored, [("Hmm.", 1000, 200, 600, None)])

    def test_the_token_limit_is_renamed_for_a_server_that_asks(self):
        refusal = failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
        self.ask_once(refusal, stream(GOOD), flags=["--max-tokens", 99, "--temperature", 0])
        first, second = (request.body for request in self.server.requests)
        self.assertEqual((first["max_tokens"], first["temperature"], second["max_completion_tokens"]), (99, 0, 99))
        self.assertNotIn("max_tokens", second)

    def test_each_provider_sends_its_own_key(self):
        self.environment |= {f"{name}_API_KEY": f"{name}-key\r" for name in ("OPENAI", "ANTHROPIC", "GEMINI")}
        for name in ("openai", "anthropic", "gemini"):
            self.whet(*self.serve(stream(GOOD), model=f"{name}:small:v2"), "--max-candidates", 1)
            request = self.server.requests[0]
            self.assertEqual(request.headers["Authorization"], f"Bearer {name.upper()}-key")
            self.assertEqual(request.body["model"], "small:v2")
        self.assertNotIn(b"-key", (self.folder / "whet.db").read_bytes())

    def test_the_base_url_may_come_from_the_environment(self):
        words = self.serve(stream(GOOD))[:-2]
        self.environment["OPENAI_BASE_URL"] = self.server.url + "/"
        self.whet(*words, "--max-candidates", 1)
        self.assertEqual(self.server.requests[0].path, "/v1/chat/completions")

    def test_a_server_that_does_not_stream(self):
        self.ask_once(Response(json.dumps({"choices": [{"message": {"content": GOOD}}]}, indent=2)))

    def test_a_server_that_keeps_the_connection_open(self):
        self.ask_once(stream(GOOD, stays_open=True))

    def test_busy_servers_are_retried_when_they_say(self):
        self.ask_once(
            failure(429, "slow down", {"Retry-After": "1"}), failure(529, "overloaded", AT_ONCE), stream(GOOD)
        )
        self.assertGreaterEqual(self.server.requests[1].time - self.server.requests[0].time, 1)

    def test_cut_broken_and_stalled_streams_are_retried(self):
        self.ask_once(
            Response(deltas(reply("@time 1")), headers=AT_ONCE),
            Response('data: {"choices": [\n\ndata: [DONE]\n\n', headers=AT_ONCE),
            Response(deltas("Here") + event({"error": {"message": "overloaded"}}), headers=AT_ONCE),
            Response(deltas("Here"), headers=AT_ONCE, stays_open=True),
            stream(GOOD),
            flags=["--model-timeout", "0.9s"],
        )

    def test_truncated_thought_only_and_filtered_replies_are_not_evaluated(self):
        script = [
            stream(GOOD, "length"),
            stream("", thoughts=GOOD),
            stream(f"<think>{GOOD}"),
            stream("", "content_filter"),
        ]
        summary = self.json(*self.serve(*script), "--max-candidates", 4)
        self.assertEqual((summary["candidates"], summary["ok"], summary["output_tokens"]), (4, 0, 800))
        for id, part in enumerate(["cut off", "only thoughts", "only thoughts", "refused"], start=2):
            verdict = self.json("show", id)["verdict"]
            self.assertEqual(verdict["verdict"], "compile_error")
            self.assertIn(part, verdict["findings"][0]["message"])

    def test_permanent_errors_stop_the_run_at_once_and_hide_the_key(self):
        self.environment["OPENAI_API_KEY"] = KEY
        cases = [
            (failure(401, f"Incorrect API key: {KEY}"), "Incorrect API key", "OPENAI_API_KEY"),
            (failure(429, "You exceeded your quota", type="insufficient_quota"), "exceeded your quota", "credit"),
            (Response("<html>Not Found</html>", 404), "404", "--base-url"),
        ]
        for response, *parts in cases:
            result = self.assert_refused(self.serve(stream(GOOD), response), *parts)
            self.assertEqual(len(self.server.requests), 2)
            self.assertNotIn(KEY, result.stdout + result.stderr)
            self.assertEqual(self.whet("show").stdout, source("@time 40"))

    def test_retries_come_to_an_end(self):
        self.assert_refused(self.serve(*9 * [failure(503, "down", AT_ONCE)]), "gave up after 5 tries", "503 (down)")

    def test_a_dead_server(self):
        with socket.socket() as unanswered:
            unanswered.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1"
            self.assert_refused(["evolve", "sum", "--model", "openai:m", "--base-url", url], url, "server is up")

    def test_a_password_in_the_url_is_refused_and_not_shown(self):
        *words, url = self.serve()
        result = self.assert_refused([*words, url.replace("//", "//me:hunter2@")], "password")
        self.assertNotIn("hunter2", result.stderr)

    def test_a_cost_limit_needs_prices(self):
        self.assert_refused([*self.serve(), "--max-cost", 5], "--price-in")
        self.assert_refused([*self.serve(), "--max-cost", 5, "--price-in", 1], "--price-out")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_cost_limit_holds_across_resumes(self):
        """Each reply costs 1000 x $100 / 1e6 + 200 x $500 / 1e6 = $0.20."""
        words = self.serve(*9 * [stream(GOOD)])
        first = self.json(*words, "--max-cost", 0.5, "--price-in", 100, "--price-out", 500)
        capped = self.json(*words, "--resume", "--max-candidates", 9)
        raised = self.json(*words, "--resume", "--max-cost", 0.6)
        self.assertEqual([(run["candidates"], run["stop"]) for run in (first, capped)], 2 * [(2, "max_cost")])
        self.assertAlmostEqual(raised["cost_usd"], 0.6)
        self.assertEqual(len(self.server.requests), 3)

    def test_a_cost_limit_holds_when_the_server_reports_no_tokens(self):
        words = self.serve(*9 * [stream(GOOD, usage=None)])
        summary = self.json(*words, "--max-cost", 0.5, "--price-in", 100, "--price-out", 500)
        self.assertEqual(summary["stop"], "max_cost")
        self.assertGreater(summary["cost_usd"], 0)
