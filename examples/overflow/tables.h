#ifndef TABLES_H
#define TABLES_H

enum { TABLE_SIZE = 1100 << 20 };

/* Each adds one to a cell of its table, and returns the cell. */
int north_visit(int cell);
int south_visit(int cell);

/* Adds to the count of visits, and returns it. */
int visits_add(int more);

#endif
