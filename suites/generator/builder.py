"""The builder makes calls with the conditions that were asked for, and its rows cover them."""

import random
import unittest

from golden.builder import row_search, rows
from golden.conditions.observe import conditions_of
from golden.conditions.rules import first_that_holds
from golden.conditions.tuples import Tuples
from golden.declaration import declaration_of, declarations
from golden.fuzz.choices import Choices
from golden.fuzz.draw import Target


def committed_tuples(d, form):
    tuples = Tuples(d.vocabulary)
    for recipe, _ in rows.read(d.vocabulary):
        if recipe.geometry.form == form:
            tuples.add(recipe.row)
    return tuples


class Builder(unittest.TestCase):
    def test_a_random_call_has_its_conditions_and_no_triple_that_the_rows_lack(self):
        for d in declarations():
            for form in d.signature.forms:
                with self.subTest(form):
                    tuples, recipes = (
                        committed_tuples(d, form),
                        list(row_search.random_recipes(d, form, 100)),
                    )
                    self.assertGreater(len(recipes), 50)
                    for recipe in recipes:
                        self.assertIsNone(first_that_holds(d.infeasible, recipe.row))
                        seen = conditions_of(d.vocabulary, form, recipe.arguments())
                        self.assertEqual(seen, recipe.row)
                        self.assertEqual(tuples.lacking(seen, 2) + tuples.lacking(seen, 3), 0, seen)

    def test_a_new_search_covers_all_that_the_released_rows_do(self):
        d = declaration_of("signbit")
        found, lines = Tuples(d.vocabulary), list(row_search.covering_array(d, "signbit"))
        for line in lines:
            row = d.vocabulary.decode(line.split('"')[1])
            self.assertIsNone(first_that_holds(d.infeasible, row))
            found.add(row)
        released = [recipe.row for recipe, _ in rows.read(d.vocabulary)]
        self.assertEqual([r for r in released if found.lacking(r, 2) or found.lacking(r, 3)], [])
        self.assertLess(len(lines), 1.5 * len(released))

    def test_the_same_choices_make_the_same_call(self):
        features = ("destinations", "element-functions")
        for form in (form for d in declarations() for form in d.signature.forms):
            target, choices = Target(form, "strict", features, []), Choices(source=random.Random(2))
            first, again = target.trial(choices), target.trial(Choices(choices.made))
            self.assertEqual(repr(first.call), repr(again.call))


if __name__ == "__main__":
    unittest.main()
