// The order in which marked parts use what they share at exit.
#pragma once

#include "check/checker.h"
#include "check/startup.h"

void exit_order_check(const Checker *checker, SharedVariables variables);
