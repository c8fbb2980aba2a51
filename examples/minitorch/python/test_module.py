"""Run with the build's lib/ folder on PYTHONPATH."""

import unittest

import _C


class Operators(unittest.TestCase):
    def test_each_device_has_its_kernels(self):
        for device in ("cpu", "cuda"):
            self.assertEqual(_C.call("aten::add", [[1, 2], [10, 20]], device), [11, 22])
            self.assertEqual(_C.call("aten::sum", [list(range(1000))], device), [499500])

    def test_a_number_stands_for_a_tensor(self):
        self.assertEqual(_C.call("aten::mul", [3, [1, 2]], "cuda"), [3, 6])

    def test_bad_arguments_are_refused(self):
        self.assertRaisesRegex(ValueError, "one length", _C.call, "aten::add", [[1], [1, 2]])
        self.assertRaisesRegex(ValueError, "takes 2", _C.call, "aten::add", [[1]])
        self.assertRaises(TypeError, _C.call, "aten::sum", [["one"]])


class Schemas(unittest.TestCase):
    def test_define_returns_the_name(self):
        for name, analysis in (("t::a", ""), ("t::b", "FROM_SCHEMA"), ("t::c.x", "CONSERVATIVE")):
            self.assertEqual(_C.define(f"{name}(Tensor self) -> Tensor", analysis), name)

    def test_another_alias_analysis_is_refused_and_defines_nothing(self):
        with self.assertRaisesRegex(ValueError, "PURE_FUNCTION"):
            _C.define("t::d() -> Tensor", "PURE_FUNCTION")
        self.assertRaisesRegex(ValueError, "no operator", _C.call, "t::d", [])

    def test_the_comparison_key_ignores_spacing_and_argument_names(self):
        key = _C.comparison_key("t::f(Tensor a, int b) -> Tensor")
        self.assertEqual(key, ("t::f", ("Tensor", "int"), "Tensor"))
        self.assertEqual(key, _C.comparison_key("t::f( Tensor x,int y )->Tensor"))

    def test_a_bad_schema_says_where(self):
        self.assertRaisesRegex(ValueError, r"after 't::f\(int'", _C.comparison_key, "t::f(int)")


if __name__ == "__main__":
    unittest.main()
