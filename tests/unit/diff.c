/* The statistics of `tracer diff`, against printed tables and seeded simulations. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
#include "base/units.h"
#include "compare/design.h"
#include "diff/verdict.h"

#define assert_near(value, expected, within) assert_true(fabs((value) - (expected)) <= (within))

static void critical_values_match_the_table_of_t(void **state)
{
    (void)state;
    static const struct {
        size_t freedom;
        double t;
    } table[] = {{1, 12.706}, {2, 4.303}, {3, 3.182}, {8, 2.306}, {9, 2.262}, {120, 1.980}};
    for (size_t i = 0; i < TR_COUNT(table); i++)
        assert_near(experiment_of(1, table[i].freedom + 1, 0).critical_t, table[i].t, 0.0005);
    assert_near(student_tail(5.041, 8), 0.0005, 1e-6);
    assert_near(student_tail(-1.860, 8), 0.95, 1e-4);
}

/* The logarithms are 0, 1, 2 and 3, 4, 5: a shift of 3, with a standard error of sqrt(2/3). */
static void the_interval_is_that_of_a_pooled_test_on_logarithms(void **state)
{
    (void)state;
    double values[] = {exp(0), exp(1), exp(2), exp(3), exp(4), exp(5)};
    experiment runs = experiment_of(3, 3, 0);
    estimate change = estimate_change(&runs, values);
    assert_near(change.before, exp(1), 1e-9);
    assert_near(change.after, exp(4), 1e-9);
    assert_near(log1p(change.percent / 100), 3, 1e-9);
    assert_near(log1p(change.low / 100), 3 - 2.776 * sqrt(2.0 / 3), 0.001);
    assert_near(log1p(change.high / 100), 3 + 2.776 * sqrt(2.0 / 3), 0.001);
    assert_true(0.02 < change.p_changed && change.p_changed < 0.025);
}

static void equal_values_are_no_evidence_of_a_change(void **state)
{
    (void)state;
    experiment runs = experiment_of(3, 2, 0);
    estimate change = estimate_change(&runs, (double[]){0.1, 0.1, 0.1, 0.1, 0.1});
    assert_true(change.percent == 0 && change.p_changed == 1);
}

static void zeros_are_compared_without_logarithms(void **state)
{
    (void)state;
    experiment runs = experiment_of(2, 2, 0);
    assert_near(estimate_change(&runs, (double[]){0, 20, 14, 16}).percent, 50, 1e-9);
    assert_near(estimate_change(&runs, (double[]){10, 12, 0, 0}).percent, -100, 1e-9);

    estimate came = estimate_change(&runs, (double[]){0, 0, 100, 101});
    assert_true(isnan(came.percent) && came.p_changed < 0.001);
}

/* The limits for four tests are 0.0125, 0.0167, 0.025 and 0.05. */
static void holm_stops_at_the_first_test_that_misses_its_limit(void **state)
{
    (void)state;
    assert_true(holm_cutoff((double[]){0.04, 0.016, NAN, 0.03, 0.012}, 5, 0.05) == 0.016);
    assert_true(holm_cutoff((double[]){0.013, 0.014, 0.015, 0.016}, 4, 0.05) < 0);
}

enum { PHASES = 200, RUNS_A_SIDE = 5, PAIRS = 1000 };

static char names[PHASES][8];

/* Box and Muller's method. POSIX fixes erand48's sequence. */
static double noise(unsigned short seed[3])
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return 1 + 0.03 * radius * cos(2 * M_PI * erand48(seed));
}

static void add_noisy_run(diff_runs *runs, diff_side side, unsigned short seed[3], size_t culprit,
                          double factor)
{
    tr_row phases[PHASES];
    tr_summary run = {.run.complete = true, .phases = phases, .phase_count = PHASES};
    for (size_t i = 0; i < PHASES; i++) {
        uint64_t ns = (uint64_t)(1e6 * (double)(i + 1) * noise(seed) * (i == culprit ? factor : 1));
        phases[i] = (tr_row){.name = names[i], .group = "", .file = ""};
        phases[i].figures = (tr_figures){.calls = 1, .total_ns = ns, .self_ns = ns};
        run.run.end_ns += ns;
    }
    assert_int_equal(diff_runs_add(runs, side, "run", &run, 1), 0);
}

static void name_phases(void)
{
    for (size_t i = 0; i < PHASES; i++)
        snprintf(names[i], sizeof names[i], "p%zu", i);
}

typedef struct {
    diff_runs runs;
    diff_matrix matrix;
    verdict result;
} trial;

static void judge(trial *self, double margin)
{
    assert_int_equal(diff_matrix_make(&self->matrix, &self->runs), 0);
    assert_int_equal(verdict_reach(&self->result, &self->matrix,
                                   &(diff_settings){.gate = true, .margin = margin}),
                     0);
}

static void forget(trial *self)
{
    verdict_free(&self->result);
    diff_matrix_free(&self->matrix);
    diff_runs_free(&self->runs);
}

typedef struct {
    int alarms, culprits_blamed, intervals_right;
} tally;

static void count_verdict(tally *so_far, const verdict *result, size_t culprit, double factor)
{
    so_far->alarms += result->regressions > 0;
    for (size_t i = 1; i < result->count; i++) {
        const finding *found = &result->findings[i];
        const estimate *change = &found->changes[FIGURE_TOTAL].estimate;
        if (strcmp(found->row->key.name, names[culprit]) == 0) {
            double truth = 100 * (factor - 1);
            so_far->culprits_blamed += found->regression;
            so_far->intervals_right += change->low <= truth && truth <= change->high;
        }
    }
}

/* In each pair, one phase takes `factor` times as long afterwards. */
static tally simulate(double factor, double margin)
{
    unsigned short seed[3] = {1, 2, 3};
    tally so_far = {0};
    name_phases();
    for (size_t pair = 0; pair < PAIRS; pair++) {
        trial both = {0};
        for (int run = 0; run < RUNS_A_SIDE; run++) {
            add_noisy_run(&both.runs, BEFORE, seed, 0, 1);
            add_noisy_run(&both.runs, AFTER, seed, pair % PHASES, factor);
        }
        judge(&both, margin);
        count_verdict(&so_far, &both.result, pair % PHASES, factor);
        forget(&both);
    }
    print_message(
        "# of %d pairs: %d alarms, %d for the chosen phase; %d intervals hold the truth\n", PAIRS,
        so_far.alarms, so_far.culprits_blamed, so_far.intervals_right);
    return so_far;
}

static void equal_runs_raise_an_alarm_in_at_most_5_percent_of_pairs(void **state)
{
    (void)state;
    assert_in_range(simulate(1, 0).alarms, 0, 50);
}

static void a_phase_20_percent_slower_is_found_in_at_least_95_percent(void **state)
{
    (void)state;
    tally result = simulate(1.2, 0);
    assert_in_range(result.culprits_blamed, 950, PAIRS);
    assert_in_range(result.intervals_right, 925, 975);
}

static void a_slowdown_no_larger_than_the_margin_passes(void **state)
{
    (void)state;
    assert_in_range(simulate(1.2, 20).alarms, 0, 50);
}

/* The whole run has 3% of noise, and each of its phases has as much again of its own. */
static void add_run_as_compared(diff_runs *runs, diff_side side, unsigned short seed[3],
                                double factor)
{
    enum { FEW = 20 };
    tr_row phases[FEW];
    double ns = 1e9 * noise(seed) * factor;
    for (size_t i = 0; i < FEW; i++) {
        uint64_t own_ns = (uint64_t)(ns / FEW * noise(seed));
        phases[i] = (tr_row){.name = names[i],
                             .group = "",
                             .file = "",
                             .figures = {.calls = 1, .total_ns = own_ns, .self_ns = own_ns}};
    }
    tr_summary run = {
        {.end_ns = (uint64_t)ns, .complete = true}, .phases = phases, .phase_count = FEW};
    assert_int_equal(diff_runs_add(runs, side, "run", &run, 1), 0);
}

static void run_rounds(trial *self, size_t rounds, unsigned short seed[3], double factor)
{
    for (size_t round = 0; round < rounds; round++) {
        add_run_as_compared(&self->runs, BEFORE, seed, 1);
        add_run_as_compared(&self->runs, AFTER, seed, factor);
    }
    judge(self, 0);
}

/* In how many pairs the whole run, or with `anywhere` also a phase, is said to have changed. */
static int compare_pairs(double factor, bool anywhere)
{
    unsigned short seed[3] = {4, 5, 6};
    int found = 0;
    size_t all_rounds = 0;
    name_phases();
    for (int pair = 0; pair < PAIRS; pair++) {
        trial first = {0}, second = {0};
        run_rounds(&first, TRIAL_ROUNDS, seed, factor);
        size_t rounds = design_rounds(&first.result.findings[0].main->estimate, 2 * TR_SECOND);
        run_rounds(&second, rounds, seed, factor);
        bool changed = false;
        for (size_t i = 0; i < (anywhere ? second.result.count : 1); i++)
            changed |= has_real_change(&second.result.findings[i]);
        found += changed;
        all_rounds += rounds;
        forget(&first);
        forget(&second);
    }
    print_message("# of %d pairs: %d changes, in %.1f rounds on average\n", PAIRS, found,
                  (double)all_rounds / PAIRS);
    return found;
}

static void compare_raises_a_false_alarm_in_at_most_5_percent_of_pairs(void **state)
{
    (void)state;
    assert_in_range(compare_pairs(1, true), 0, 50);
}

static void compare_finds_a_change_of_5_percent_in_90_percent_of_pairs(void **state)
{
    (void)state;
    assert_in_range(compare_pairs(1.05, false), 900, PAIRS);
    assert_in_range(compare_pairs(0.95, false), 900, PAIRS);
}

static void more_noise_gets_more_rounds_as_far_as_time_allows(void **state)
{
    (void)state;
    assert_int_equal(design_rounds(&(estimate){.noise = 0.001}, TR_SECOND), LEAST_ROUNDS);
    assert_in_range(design_rounds(&(estimate){.noise = 0.03}, TR_SECOND), 12, 24);
    assert_int_equal(design_rounds(&(estimate){.noise = 0.3}, TR_SECOND), MOST_ROUNDS);
    assert_int_equal(design_rounds(&(estimate){.noise = 0.3}, 60 * TR_SECOND), 10);
    assert_int_equal(design_rounds(&(estimate){.noise = 0.1, .percent = -70}, TR_SECOND),
                     LEAST_ROUNDS);
}

/* There are six ways to choose two of four. */
static void each_command_goes_first_in_half_of_the_rounds_in_any_order(void **state)
{
    (void)state;
    unsigned short seed[3] = {7, 8, 9};
    int seen[16] = {0};
    for (int i = 0; i < 6000; i++) {
        bool order[4] = {0};
        design_order(order, 4, seed);
        seen[order[0] | order[1] << 1 | order[2] << 2 | order[3] << 3]++;
    }
    for (unsigned way = 0; way < 16; way++)
        assert_near((double)seen[way], __builtin_popcount(way) == 2 ? 1000 : 0,
                    __builtin_popcount(way) == 2 ? 100 : 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_table_of_t),
        cmocka_unit_test(the_interval_is_that_of_a_pooled_test_on_logarithms),
        cmocka_unit_test(equal_values_are_no_evidence_of_a_change),
        cmocka_unit_test(zeros_are_compared_without_logarithms),
        cmocka_unit_test(holm_stops_at_the_first_test_that_misses_its_limit),
        cmocka_unit_test(equal_runs_raise_an_alarm_in_at_most_5_percent_of_pairs),
        cmocka_unit_test(a_phase_20_percent_slower_is_found_in_at_least_95_percent),
        cmocka_unit_test(a_slowdown_no_larger_than_the_margin_passes),
        cmocka_unit_test(compare_raises_a_false_alarm_in_at_most_5_percent_of_pairs),
        cmocka_unit_test(compare_finds_a_change_of_5_percent_in_90_percent_of_pairs),
        cmocka_unit_test(more_noise_gets_more_rounds_as_far_as_time_allows),
        cmocka_unit_test(each_command_goes_first_in_half_of_the_rounds_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
