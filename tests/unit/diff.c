/* The statistics of `tracer diff`, against printed tables and seeded simulations. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/memory.h"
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
    assert_true(isnan(came.percent) && isnan(came.p_slower) && came.p_changed < 0.001);
}

/* The limits for four tests are 0.0125, 0.0167, 0.025 and 0.05. */
static void holm_stops_at_the_first_test_that_misses_its_limit(void **state)
{
    (void)state;
    assert_true(holm_cutoff((double[]){0.04, 0.016, NAN, 0.03, 0.012}, 5) == 0.016);
    assert_true(holm_cutoff((double[]){0.013, 0.014, 0.015, 0.016}, 4) < 0);
}

enum { PHASES = 200, RUNS_A_SIDE = 5, PAIRS = 1000 };

static char names[PHASES][8];

/* Box and Muller's method. POSIX fixes erand48's sequence. */
static double noise(unsigned short seed[3])
{
    double radius = sqrt(-2 * log(1 - erand48(seed)));
    return 1 + 0.03 * radius * cos(2 * M_PI * erand48(seed));
}

static void enter_noisy_run(diff_matrix *matrix, unsigned short seed[3], size_t culprit,
                            double factor)
{
    tr_row phases[PHASES];
    tr_summary run = {.phases = phases, .phase_count = PHASES};
    for (size_t i = 0; i < PHASES; i++) {
        uint64_t ns = (uint64_t)(1e6 * (double)(i + 1) * noise(seed) * (i == culprit ? factor : 1));
        phases[i] = (tr_row){.name = names[i], .group = ""};
        phases[i].figures = (tr_figures){.calls = 1, .total_ns = ns, .self_ns = ns};
        run.run.end_ns += ns;
    }
    assert_int_equal(diff_matrix_enter(matrix, &run, 1), 0);
}

typedef struct {
    int alarms, culprits_blamed, intervals_right;
} tally;

static void count_verdict(tally *so_far, const verdict *result, size_t culprit, double factor)
{
    so_far->alarms += result->regressions > 0;
    for (size_t i = 1; i < result->count; i++) {
        const finding *found = &result->findings[i];
        const estimate *change = &found->changes[FIGURE_TOTAL];
        if (strcmp(found->row->name, names[culprit]) == 0) {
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
    for (size_t i = 0; i < PHASES; i++)
        snprintf(names[i], sizeof names[i], "p%zu", i);
    for (size_t pair = 0; pair < PAIRS; pair++) {
        diff_matrix matrix = {.runs_before = RUNS_A_SIDE, .runs_after = RUNS_A_SIDE};
        for (int run = 0; run < 2 * RUNS_A_SIDE; run++)
            enter_noisy_run(&matrix, seed, pair % PHASES, run < RUNS_A_SIDE ? 1 : factor);
        verdict *result = verdict_reach(&matrix, &(diff_settings){.gate = true, .margin = margin});
        assert_non_null(result);
        count_verdict(&so_far, result, pair % PHASES, factor);
        free(result);
        diff_matrix_free(&matrix);
    }
    print_message(
        "# of %d pairs: %d alarms, %d for the chosen phase; %d intervals hold the truth\n", PAIRS,
        so_far.alarms, so_far.culprits_blamed, so_far.intervals_right);
    return so_far;
}

static void equal_runs_raise_an_alarm_in_at_most_7_percent_of_pairs(void **state)
{
    (void)state;
    assert_in_range(simulate(1, 0).alarms, 0, 70);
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
    assert_in_range(simulate(1.2, 20).alarms, 0, 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_the_table_of_t),
        cmocka_unit_test(the_interval_is_that_of_a_pooled_test_on_logarithms),
        cmocka_unit_test(equal_values_are_no_evidence_of_a_change),
        cmocka_unit_test(zeros_are_compared_without_logarithms),
        cmocka_unit_test(holm_stops_at_the_first_test_that_misses_its_limit),
        cmocka_unit_test(equal_runs_raise_an_alarm_in_at_most_7_percent_of_pairs),
        cmocka_unit_test(a_phase_20_percent_slower_is_found_in_at_least_95_percent),
        cmocka_unit_test(a_slowdown_no_larger_than_the_margin_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
