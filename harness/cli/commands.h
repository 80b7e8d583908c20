/* commands.h - each command parses its arguments, calls the harness and prints. It returns the exit
 * status, and sets `error` exactly when that is STATUS_USAGE. argv[0] is the command's full name.
 */
#pragma once
#include "util/error.h"

typedef int command_function(int argc, char **argv, GError **error);

command_function command_run, command_list, command_plot, command_gate, command_compare;
command_function command_check, command_explain, command_grade, command_mdriver;
command_function command_record, command_trace_convert, command_trace_info;
command_function command_trace_generate, command_try;

/* Appends a line for each command, for --help. */
void commands_describe(GString *text);

/* Runs the command that the arguments name, prints any error, and returns the exit status. */
int commands_main(int argc, char **argv);
