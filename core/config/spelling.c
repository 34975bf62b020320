/* spelling.c: the valid name that a wrong one is nearest to. */
#include "config/spelling.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { LONGEST = 64 };

static int least(int a, int b) {
  return a < b ? a : b;
}

static bool same_letter(char a, char b) {
  return tolower((unsigned char)a) == tolower((unsigned char)b);
}

int spelling_distance(const char *first, const char *second) {
  const int rows = (int)strnlen(first, LONGEST), columns = (int)strnlen(second, LONGEST);
  int edits[LONGEST + 1][LONGEST + 1] = {{0}};
  for (int i = 0; i <= LONGEST; i++) edits[i][0] = edits[0][i] = i;
  for (int i = 1; i <= rows; i++)
    for (int j = 1; j <= columns; j++) {
      edits[i][j] = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                          edits[i - 1][j - 1] + !same_letter(first[i - 1], second[j - 1]));
      if (i > 1 && j > 1 && same_letter(first[i - 1], second[j - 2]) && same_letter(first[i - 2], second[j - 1]))
        edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
    }
  return edits[rows][columns];
}

const char *spelling_advice(workspace *work, const char *wrong, const char *names) {
  if (!names) return "there are none to choose from";
  const char *nearest = names;
  int best = INT_MAX;
  for (char *rest = workspace_format(work, "%s", names); rest;) {
    const char *name = strsep(&rest, ",");
    name += *name == ' ';
    /* An abbreviation, such as "temp", is as good as one slip. */
    const int distance = strlen(wrong) > 2 && strcasestr(name, wrong) ? 1 : spelling_distance(wrong, name);
    if (distance < best) {
      best = distance;
      nearest = name;
    }
  }
  return workspace_format(work, "did you mean '%s'? The choices are: %s", nearest, names);
}
