//--- header
class S {
public:
    S();
    int get() const;
    static int made;

protected:
    void touch();

private:
    void secret();
    struct Inner {
        void run();
    };
};
//--- source
S::S() {}
int S::get() const { return 1; }
int S::made;
void S::touch() {}
void S::secret() {}
void S::Inner::run() {}
//--- user
struct User : S {
    int use() { return touch(), get() + made; }
};
int user() { return User().use(); }
//--- lacks
// S::S()
// S::get() const
// S::made
// S::touch()
