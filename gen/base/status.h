#pragma once

// The exit statuses of every command.
typedef enum {
    STATUS_OK = 0,
    STATUS_FAILED = 1,  // errors found, a build or test failed, or no plan fits
    STATUS_TROUBLE = 2, // bad usage, bad manifest, unreadable input or failed write
} Status;
