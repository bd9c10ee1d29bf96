"""The oracle's variances let honest fp32 arithmetic pass, in any order, and let lower precision fail."""

import math
import unittest

import numpy as np
import torch
from references import DISTRIBUTIONS, draw, run_oracle


def oracle(problem, sizes, shape, **inputs):
    return run_oracle(problem, sizes, inputs, {"out": shape})["out"]


def to_tf32(x):
    return ((x.view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32)


def chained_product(a, b, accumulator=torch.float32):
    total = torch.zeros(a.shape[0], b.shape[1])
    for k in range(a.shape[1]):
        total = (total + a[:, k, None].float() * b[k].float()).to(accumulator).float()
    return total.to(a.dtype)


def welford_layer_norm(x):
    mean, squares = torch.zeros(len(x)), torch.zeros(len(x))
    for count, column in enumerate(x.t(), start=1):
        step = column - mean
        mean = mean + step / count
        squares = squares + step * (column - mean)
    return (x - mean[:, None]) * torch.rsqrt(squares / x.shape[1] + 1e-5)[:, None]


def online_attention(q, k, v):
    top, total, result = torch.full((len(q), 1), -torch.inf), torch.zeros(len(q), 1), torch.zeros_like(v)
    for key in range(len(k)):
        score = (q[key:] * (math.log2(math.e) / 8)) @ k[key, :, None]
        new_top = torch.maximum(top[key:], score)
        shrink, weight = torch.exp2(top[key:] - new_top), torch.exp2(score - new_top)
        top[key:], total[key:] = new_top, total[key:] * shrink + weight
        result[key:] = result[key:] * shrink + weight * v[key]
    return result / total


class ErrorModel(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)

    def assert_rejects(self, expected, result):
        self.assertGreater(expected.errors(result).max().item(), 2)

    def test_a_single_chain_of_additions_passes(self):
        for scale, signed in DISTRIBUTIONS:
            x = draw(300_000, scale, signed)
            chain = torch.from_numpy(np.cumsum(x.numpy(), dtype=np.float32))
            oracle("cumsum", {"N": len(x)}, x.shape, x=x).assert_accepts(chain)
            oracle("sum", {"N": len(x)}, [1], x=x).assert_accepts(chain[-1:])

    def test_the_variance_is_close_to_that_of_a_chain(self):
        a, b = draw((256, 256)), draw((256, 256))
        expected = oracle("matmul", {"M": 256, "N": 256, "K": 256}, a.shape, a=a, b=b)
        ratio = ((chained_product(a, b) - expected.value) / expected.deviation).std().item()
        self.assertTrue(0.2 < ratio < 1, ratio)

    def test_split_k_passes_and_tf32_fails(self):
        for depth, (scale, signed) in zip([4096, 64, 64, 256], DISTRIBUTIONS, strict=True):
            a, b = draw((256, depth), scale, signed), draw((depth, 256), scale, signed)
            expected = oracle("matmul", {"M": 256, "N": 256, "K": depth}, (256, 256), a=a, b=b)
            expected.assert_accepts(chained_product(a, b))
            expected.assert_accepts(sum(x @ y for x, y in zip(a.chunk(8, 1), b.chunk(8), strict=True)))
            self.assert_rejects(expected, to_tf32(a) @ to_tf32(b))

    def test_fp16_accumulation_fails(self):
        a, b = draw((256, 64)).half(), draw((64, 256)).half()
        expected = oracle("matmul_f16", {"M": 256, "N": 256, "K": 64}, (256, 256), a=a, b=b)
        expected.assert_accepts(chained_product(a, b))
        self.assert_rejects(expected, chained_product(a, b, torch.float16))

    def test_the_tanh_form_of_gelu_fails(self):
        x, bias = draw((8, 64)), draw(64)
        expected = oracle("bias_gelu", {"M": 8, "N": 64}, x.shape, x=x, bias=bias)
        self.assert_rejects(expected, torch.nn.functional.gelu(x + bias, approximate="tanh"))

    def test_softmax_in_base_two_or_by_logarithm_passes_and_in_fp16_fails(self):
        for scale, signed in DISTRIBUTIONS:
            x = draw((64, 50), scale, signed)
            expected = oracle("softmax", {"M": 64, "N": 50}, x.shape, x=x)
            scaled = x * math.log2(math.e)
            powers = torch.exp2(scaled - scaled.amax(1, keepdim=True))
            expected.assert_accepts(powers / powers.sum(1, keepdim=True))
            expected.assert_accepts(torch.exp(x - x.logsumexp(1, keepdim=True)))
            self.assert_rejects(expected, x.softmax(1).half().float())

    def test_welford_passes_and_the_unbiased_variance_fails(self):
        for (rows, length), (scale, signed) in zip(
            [(8, 4096), (8, 4096), (4000, 4), (4000, 4)], DISTRIBUTIONS, strict=True
        ):
            x, weight, bias = draw((rows, length), scale, signed), torch.ones(length), torch.zeros(length)
            expected = oracle("layernorm", {"M": rows, "N": length}, x.shape, x=x, weight=weight, bias=bias)
            expected.assert_accepts(welford_layer_norm(x))
            if scale >= 1:
                self.assert_rejects(expected, (x - x.mean(1, keepdim=True)) / (x.var(1, keepdim=True) + 1e-5).sqrt())

    def test_online_attention_passes_and_tf32_scores_fail(self):
        for scale, signed in DISTRIBUTIONS:
            q, k, v = (draw((256, 64), scale, signed) for _ in range(3))
            expected = oracle("attention", {"B": 1, "H": 1, "S": 256}, v.shape, q=q, k=k, v=v)
            expected.assert_accepts(online_attention(q, k, v))
            if scale == 1:
                self.assert_rejects(expected, online_attention(to_tf32(q), to_tf32(k), v))


if __name__ == "__main__":
    unittest.main()
