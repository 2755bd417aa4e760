/* The C interface of assay. docs/c.md has an example and the keys of a request.
 *
 * Every function is safe from many threads, and keeps no pointer to the caller's
 * memory. None may be called in a process that was forked after the library was
 * loaded: Go's threads are not there, and the call may never return.
 */
#ifndef ASSAY_H
#define ASSAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a function returns. Unless it is ASSAY_OK, the reply's data is JSON with a
 * "message", and "file", "row" (from 1), "column" and "errno" where they apply. */
enum { ASSAY_OK = 0, ASSAY_FAILED = 1, ASSAY_MISUSED = 2, ASSAY_BAD_VALUE = 3, ASSAY_CANCELED = 4 };

/* The type of a column's values, which are aligned and in the machine's byte order. */
enum {
  ASSAY_UNREAD = 0, /* no values: a name for messages to suggest */
  ASSAY_BOOL = 1,   /* one byte, 0 or 1 */
  ASSAY_INT8 = 2,
  ASSAY_INT16 = 3,
  ASSAY_INT32 = 4,
  ASSAY_INT64 = 5,
  ASSAY_UINT8 = 6,
  ASSAY_UINT16 = 7,
  ASSAY_UINT32 = 8,
  ASSAY_UINT64 = 9,
  ASSAY_FLOAT32 = 10,
  ASSAY_FLOAT64 = 11,
  ASSAY_TEXT = 12, /* UTF-8: row i is the bytes of values from starts[i] up to ends[i] */
  ASSAY_TIME = 13, /* int64_t counts of unit nanoseconds since 1970, in UTC */
  /* values is a struct ArrowArrayStream of record batches, which the call uses up.
   * It gives all its fields as columns. A table is read whole. A stream is read a
   * batch at a time, unless it follows an ASSAY_TABLE, and must be its table's only entry. */
  ASSAY_ARROW_TABLE = 14,
  ASSAY_ARROW_STREAM = 15,
  ASSAY_FLOAT16 = 16, /* These two only with ASSAY_CUDA. */
  ASSAY_BFLOAT16 = 17,
  /* Text as int32_t codes, which are rows of the next entry: an ASSAY_TEXT with no name
   * and none missing. The code of a missing row must be in range too. */
  ASSAY_CODES = 18,
  /* No values: the entries that follow are a table of this name, which may stand in place
   * of a path in "files", "positives", "qrels" and "queries". */
  ASSAY_TABLE = 19,
  /* Added to a type of numbers: values is a CUDA device pointer, and missing is NULL. */
  ASSAY_CUDA = 256,
  /* Added to ASSAY_FLOAT32 or ASSAY_FLOAT64: each row is unit values side by side, such as a score
   * for each class, and missing is NULL. That is quicker than making columns of them. */
  ASSAY_MATRIX = 512
};

typedef struct {
  const char *name; /* NULL makes it a further element of the column before, such as the next class's score */
  int64_t type;
  int64_t length;
  const void *values;
  const uint8_t *missing; /* NULL, or for each row 1 if it has no value and else 0 */
  const int64_t *starts, *ends;
  int64_t unit;
  int64_t stride;  /* with ASSAY_CUDA: the bytes from one value to the next */
  uint64_t stream; /* with ASSAY_CUDA: the CUstream to wait for, or 0 to wait for all */
} assay_column;

/* An evaluator or a registry of monitors. 0 is none. */
typedef uint64_t assay_handle;

/* What a call gives back. Zero it before the call, and pass it to assay_free after. */
typedef struct {
  char *data; /* NULL, or size bytes and then a 0 */
  size_t size;
  assay_handle handle;
  int32_t cancel; /* Another thread may set it to 1 to end the call early. Rows are then added whole or not at all. */
} assay_reply;

#ifndef ASSAY_TYPES_ONLY

/* A request is a JSON object; NULL is an empty one. With no columns, rows come from its "files". */

/* Reports on some rows, in the JSON of "assay eval". */
int assay_evaluate(const char *request, const assay_column *columns, size_t count, assay_reply *reply);

/* Prints rows, as "assay show" does. */
int assay_show(const char *request, const assay_column *columns, size_t count, assay_reply *reply);

/* Makes a handle with no rows. "kind" is "evaluator" (the default) or "monitors". With "ci" it keeps the blocks that intervals need.
 * An evaluator may have "tasks", as in a file of --config, in place of "metrics"; so may assay_evaluate. */
int assay_open(const char *request, assay_reply *reply);

/* Makes a handle from the saved state in "file", or else in data. */
int assay_load(const char *request, const void *data, size_t size, assay_reply *reply);

/* Takes all the rows, or none. With "positives", the reply's data is any notices about them, as a JSON list. */
int assay_add(assay_handle handle, const char *request, const assay_column *columns, size_t count, assay_reply *reply);

/* Adds the rows of other, which stays as it is. */
int assay_merge(assay_handle handle, assay_handle other, assay_reply *reply);

/* Reports on the rows so far: on other "metrics" if they are given, or on the monitor "name", which "reset" empties.
 * It takes "ci", "compare", "level", "require" and "charts" as assay_evaluate does. Both compare with the rows of "baseline_handle". */
int assay_report(assay_handle handle, const char *request, assay_reply *reply);

/* Saves the state to "file", whole or not at all, or else to the reply. */
int assay_save(assay_handle handle, const char *request, assay_reply *reply);

/* Does what "ask" says:
 *   end_step    ends a window's step, even an empty one
 *   per_group   gives each group's own values
 *   register    adds the monitors of the YAML file "config", or the list "monitors"
 *   flip_phase  goes to the monitors' other phase
 *   render      with handle 0: writes the report whose JSON is data in "format"
 * Other questions are the Python package's own, and may change. */
int assay_ask(assay_handle handle, const char *request, const void *data, size_t size, assay_reply *reply);

/* Ends a handle. Calls that are using it may finish. */
void assay_close(assay_handle handle);

/* Frees a reply's data. */
void assay_free(assay_reply *reply);

#endif

#ifdef __cplusplus
}
#endif
#endif
