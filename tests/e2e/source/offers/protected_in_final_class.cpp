//--- header
class S final {
protected:
    void touch();
};
//--- source
void S::touch() {}
//--- user
S s;
//--- lacks
