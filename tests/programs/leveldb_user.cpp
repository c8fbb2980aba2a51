#include <iostream>
#include <leveldb/db.h>
int main() {
    leveldb::DB *db;
    leveldb::Options options;
    options.create_if_missing = true;
    std::string value;
    if (!leveldb::DB::Open(options, "db", &db).ok()) return 1;
    db->Put({}, "key", "works");
    db->CompactRange(nullptr, nullptr);
    db->Get({}, "key", &value);
    delete db;
    std::cout << value;
}
