/* duktape_job ROUNDS: Duktape runs a script that uses calls, arrays, objects, strings, regular
 * expressions and JSON. It is compiled together with duktape.c. */
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char script[] =
    "function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
    "function sieve(limit) {\n"
    "  var marks = [], primes = 0;\n"
    "  for (var i = 2; i < limit; i++) {\n"
    "    if (marks[i]) continue;\n"
    "    primes++;\n"
    "    for (var j = 2 * i; j < limit; j += i) marks[j] = true;\n"
    "  }\n"
    "  return primes;\n"
    "}\n"
    "function orders(count) {\n"
    "  var list = [];\n"
    "  for (var i = 0; i < count; i++)\n"
    "    list.push({id: i, name: 'order ' + (i * 7919 % 1009), price: i * 31 % 977 / 4});\n"
    "  list.sort(function (a, b) { return a.price - b.price || a.id - b.id; });\n"
    "  var text = JSON.stringify(list);\n"
    "  var words = text.replace(/[0-9]+/g, '#').split(',').length;\n"
    "  return words + JSON.parse(text).reduce(function (sum, o) { return sum + o.price; }, 0);\n"
    "}\n"
    "var total = 0;\n"
    "for (var round = 0; round < rounds; round++)\n"
    "  total += fib(22) + sieve(20000) + orders(2000);\n"
    "total;\n";

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    duk_push_int(context, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
    duk_put_global_string(context, "rounds");
    int failed = duk_peval_string(context, script);
    puts(duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed;
}
