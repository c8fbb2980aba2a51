#pragma once

#define CLEAVE_VERSION "0.1.0"
