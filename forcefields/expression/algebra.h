/* algebra.h: arithmetic that keeps a graph in a normal form. A product is a number times whole powers of distinct
 * nodes, and a sum has one term for each varying product, so that what is fixed gathers in coefficients. */
#ifndef EXPRESSION_ALGEBRA_H
#define EXPRESSION_ALGEBRA_H

#include "graph.h"

/* Operands that would make a longer product or sum are grouped instead. */
enum { MAX_FACTORS = 12, MAX_TERMS = 16 };

typedef struct {
  int base, power;
} factor;

typedef struct {
  double number;
  int count;
  factor factors[2 * MAX_FACTORS]; /* by rising base */
} product;

typedef struct {
  int count;
  int terms[MAX_TERMS];
  bool overflows;
} sum;

int add(graph *g, int a, int b);
int subtract(graph *g, int a, int b);
int multiply(graph *g, int a, int b);
int scale(graph *g, double number, int a);
int divide(graph *g, int a, int b);
int raise_to(graph *g, int base, double exponent);
int power(graph *g, int base, int exponent);
int where(graph *g, int condition, int if_true, int if_false);
/* A function of one argument. */
int call(graph *g, operation op, int a);

product product_of(const graph *g, int node);
int node_of(graph *g, const product *p);
/* The factors that are fixed, with the number; or else the others, with 1. */
product part_of(const graph *g, int node, bool fixed);
/* The one sum in a product whose other varying factors are inputs, or else ZERO. */
int inner_sum(const graph *g, int node);
/* The terms of a node, with inner sums multiplied out. */
sum terms_of(graph *g, int node);

/* The derivative of `node` by an input. */
int derivative(graph *g, int node, int input);

#endif
