#include "c10/Schema.h"

#include <cctype>
#include <cstring>

#include "c10/Error.h"

namespace c10 {
namespace {

class Parser {
  public:
    explicit Parser(const std::string &text) : text_(text) {}

    Schema schema() {
        Schema schema;
        schema.name = word("an operator's name");
        expect("(");
        if (!accept(")")) {
            do
                schema.arguments.push_back({word("a type"), word("an argument's name")});
            while (accept(","));
            expect(")");
        }
        expect("->");
        schema.result = word("a result type");
        skip_spaces();
        if (at_ != text_.size())
            fail("the end");
        return schema;
    }

  private:
    static bool in_word(unsigned char c) {
        return std::isalnum(c) || c == '_' || c == ':' || c == '.';
    }

    void skip_spaces() {
        while (text_[at_] == ' ')
            at_++;
    }

    std::string word(const char *meaning) {
        skip_spaces();
        size_t start = at_;
        while (in_word(text_[at_]))
            at_++;
        if (at_ == start)
            fail(meaning);
        return text_.substr(start, at_ - start);
    }

    bool accept(const char *token) {
        skip_spaces();
        size_t length = std::strlen(token);
        if (text_.compare(at_, length, token) != 0)
            return false;
        at_ += length;
        return true;
    }

    void expect(const char *token) {
        if (!accept(token))
            fail(token);
    }

    [[noreturn]] void fail(const std::string &wanted) const {
        throw Error("bad schema: expected " + wanted + " after '" + text_.substr(0, at_) + "'");
    }

    const std::string &text_;
    size_t at_ = 0;
};

} // namespace

Schema parse_schema(const std::string &text) {
    return Parser(text).schema();
}

AliasAnalysis parse_alias_analysis(const std::string &text) {
    if (text.empty() || text == "FROM_SCHEMA")
        return AliasAnalysis::FromSchema;
    if (text == "CONSERVATIVE")
        return AliasAnalysis::Conservative;
    throw Error("unknown alias analysis '" + text + "': use FROM_SCHEMA or CONSERVATIVE");
}

} // namespace c10
