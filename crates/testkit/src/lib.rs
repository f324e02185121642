//! A mock model server, fake CLIs and a throwaway user, for tests.
