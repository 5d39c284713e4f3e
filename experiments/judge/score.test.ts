// The constants are from scikit-learn 1.9 (brier_score_loss, calibration_curve) and SciPy 1.17 (binomtest).
// Those of Brier intervals are quantiles of 400,000 Dirichlet draws in NumPy.
import assert from "node:assert/strict";
import { seededRandom } from "../../base/random.ts";
import { answerProblem } from "../../mock/judge/answer.ts";
import { completeAnswer } from "../../mock/judge/make-up.ts";
import { binsOf, calibrationError, estimate } from "./calibration.ts";
import { score } from "./score.ts";

const NOUL = { type: "noul", instructions: "Yes?" };
const CHOICE = { type: "choice", criteria: { 0: null, 1: null, 2: null } };
const SCORE = { type: "score", criteria: ["low", "medium", "high"] };
/** Probabilities, confidence and truth. */
const SPREADS = [
  [[0.7, 0.2, 0.1], 0.65, 0],
  [[0.1, 0.8, 0.1], 0.8, 1],
  [[0.3, 0.3, 0.4], 0.4, 0],
  [[0.05, 0.05, 0.9], 0.95, 2],
  [[0.6, 0.3, 0.1], 0.62, 1],
  [[0.2, 0.75, 0.05], 0.75, 2],
];

const judged = (question, given, truth) => {
  return { id: "c", name: "q", backend: "b", question, truth, answer: completeAnswer(question, given) };
};
const scored = (answers) => score(answers).backends[0];
const spreads = (question, label) =>
  SPREADS.map(([shares, confidence, truth]) =>
    judged(question, { probabilities: { ...shares }, confidence }, label(truth))
  );

function near(figure, wanted: number[], tolerance = 1e-5): void {
  const got = [figure.value, figure.low, figure.high];
  assert.ok(wanted.every((value, i) => Math.abs(got[i] - value) < tolerance), `${got} is not ${wanted}`);
}

Deno.test("noul figures equal scikit-learn's, with probabilities on the edges of bins", () => {
  const declared = [0, 0.1, 0.15, 0.3, 0.3, 0.5, 0.62, 0.7, 0.91, 0.95, 0.97, 0.99, 1, 1];
  const truths = [0, 0, 1, 0, 1, 1, 0, 1, 0, 0, 0, 1, 0, 1];
  const { noul } = scored(declared.map((p, i) => judged(NOUL, { noul: p }, truths[i] === 1))).kinds;
  near(noul.accuracy, [0.5, 0.230361, 0.769639]);
  near(noul.brier, [0.40775]);
  near(noul.brier, [0.40775, 0.2042, 0.6451], 2e-3);
  near(noul.calibration_error, [0.427857, 0.082619, 0.797416]);
  assert.deepEqual(noul.reliability.map(({ observed }) => observed.n), [2, 1, 2, 1, 2, 6]);
});

Deno.test("choice and score figures equal scikit-learn's", () => {
  const { kinds } = scored([...spreads(CHOICE, String), ...spreads(SCORE, Number)]);
  near(kinds.choice.accuracy, [0.5]);
  near(kinds.choice.brier, [0.553333]);
  near(kinds.choice.brier, [0.553333, 0.1611, 1.2904], 4e-3);
  near(kinds.choice.calibration_error, [0.211667, 0, 0.711614]);
  near(kinds.score.accuracy, [0.666667]);
  near(kinds.score.brier, [0.553333]);
  near(kinds.score.calibration_error, [0.288333, 0, 0.663102]);
});

Deno.test("a truth between two levels is shared between them", () => {
  near(scored([judged(SCORE, { score: 2 }, 1.5)]).kinds.score.brier, [0.5]);
});

Deno.test("a malformed answer counts as wrong, and a failure is counted apart", () => {
  const failed = { ...judged(NOUL, {}, true), answer: undefined, failure: "503" };
  const report = score([judged(NOUL, { noul: 1 }, true), judged(NOUL, { noul: 1.2 }, true), failed]);
  const { asked, malformed, failed: count, validity, accuracy, brier } = report.backends[0].kinds.noul;
  assert.deepEqual([asked, malformed, count, validity.value, accuracy.value, brier.n], [
    3,
    1,
    1,
    0.5,
    0.5,
    1,
  ]);
  assert.equal(report.ok, false);
});

Deno.test("an answer is checked against its question", () => {
  const cases = [
    [NOUL, { noul: "0.5" }, /noul is "0.5"/],
    [NOUL, { type: "choice" }, /type is "choice"/],
    [CHOICE, { choice: "3" }, /one of 0, 1, 2/],
    [CHOICE, { choice: "0", confidence: true }, /confidence is true/],
    [CHOICE, { probabilities: { 0: 0.5, 1: 0.4, 2: 0 } }, /sum to 0.9/],
    [CHOICE, { probabilities: { 0: 1, 1: 0.5, 2: -0.5 } }, /of "2" is -0.5/],
    [CHOICE, { probabilities: { 0: 1 } }, /lacks "1"/],
    [CHOICE, { probabilities: { 0: 1, 1: 0, 2: 0, 3: 0 } }, /has "3"/],
    [SCORE, { score: 2.1 }, /from 0 to 2/],
    [SCORE, { score: 1, legend: [] }, /legend is \[\]/],
  ];
  for (const [question, given, problem] of cases) {
    assert.match(answerProblem(question, completeAnswer(question, given)), problem);
  }
  const rounded = completeAnswer(CHOICE, { probabilities: { 0: 0.35, 1: 0.3, 2: 0.3 } });
  assert.equal(answerProblem(CHOICE, rounded), undefined);
});

Deno.test("the interval of the calibration error holds the true one, and exposes overconfidence", () => {
  const random = seededRandom(1);
  for (const gap of [0, 0.3]) {
    const intervals = Array.from({ length: 40 }, () => {
      const declared = Array.from({ length: 150 }, () => 0.7 + 0.3 * random.next());
      return calibrationError(binsOf(declared.map((p) => ({ declared: p, held: random.next() < p - gap }))));
    });
    assert.ok(intervals.filter(({ low, high }) => low <= gap && gap <= high).length >= 37);
    if (gap > 0) assert.ok(intervals.every(({ low }) => low > 0));
  }
});

Deno.test("the interval of many tiny values still holds their mean", () => {
  const { value, low, high } = estimate(Array.from({ length: 20_000 }, (_, i) => 4e-4 + i * 1e-9));
  assert.ok(low <= value && value <= high && high < 2e-3);
});
