// Stands in for <map> and <unordered_map>, as a launcher's cache needs them: a list, whose entries never move.
#pragma once

#include <whet/vector.cuh>

namespace std {
// An entry goes before the first for which Stop(its key, the new key) holds, or is that one if Same does too.
template <class Key, class Value, class Stop, class Same> class __entries {
public:
    using value_type = pair<const Key, Value>;

private:
    struct Node {
        value_type entry;
        Node* next;
    };
    Node* head = nullptr;

    Node** locate(const Key& key) const {
        Node** link = const_cast<Node**>(&head);
        while (*link && !Stop()((*link)->entry.first, key)) link = &(*link)->next;
        return link;
    }
    static bool holds(const Node* node, const Key& key) { return node && Same()(node->entry.first, key); }

public:
    struct iterator {
        Node* node;
        value_type& operator*() const { return node->entry; }
        value_type* operator->() const { return &node->entry; }
        iterator& operator++() { return node = node->next, *this; }
        iterator operator++(int) { return {std::exchange(node, node->next)}; }
        bool operator==(iterator other) const { return node == other.node; }
        bool operator!=(iterator other) const { return node != other.node; }
    };
    using const_iterator = iterator;

    constexpr __entries() {}
    __entries(initializer_list<value_type> entries) { for (const value_type& entry : entries) insert(entry); }
    __entries(const __entries& other) { for (const value_type& entry : other) insert(entry); }
    __entries& operator=(__entries other) { return std::swap(head, other.head), *this; }
    ~__entries() { clear(); }

    iterator begin() const { return {head}; }
    iterator end() const { return {nullptr}; }
    iterator find(const Key& key) const {
        Node* node = *locate(key);
        return {holds(node, key) ? node : nullptr};
    }
    size_t count(const Key& key) const { return find(key) != end(); }
    bool empty() const { return !head; }
    size_t size() const {
        size_t total = 0;
        for (Node* node = head; node; node = node->next) total++;
        return total;
    }

    template <class... Values> pair<iterator, bool> try_emplace(const Key& key, Values&&... values) {
        Node** link = locate(key);
        bool absent = !holds(*link, key);
        if (absent) *link = new Node{{key, Value(forward<Values>(values)...)}, *link};
        return {{*link}, absent};
    }
    pair<iterator, bool> emplace(const Key& key, Value value) { return try_emplace(key, move(value)); }
    pair<iterator, bool> insert(const value_type& entry) { return try_emplace(entry.first, entry.second); }
    Value& operator[](const Key& key) { return try_emplace(key).first->second; }
    Value& at(const Key& key) const { return count(key) ? void() : abort(), find(key)->second; }

    size_t erase(const Key& key) {
        Node** link = locate(key);
        if (!holds(*link, key)) return 0;
        delete std::exchange(*link, (*link)->next);
        return 1;
    }
    iterator erase(iterator place) { return erase(place++->first), place; }
    void clear() { while (head) delete std::exchange(head, head->next); }
};

template <class Less, bool reversed> struct __not_before {
    template <class Key> bool operator()(const Key& a, const Key& b) const { return reversed ? !Less()(b, a) : !Less()(a, b); }
};
template <class Key, class Value, class Less = less<Key>> using map = __entries<Key, Value, __not_before<Less, false>, __not_before<Less, true>>;
template <class Key, class Value, class Hash = void, class Equal = equal_to<Key>> using unordered_map = __entries<Key, Value, Equal, Equal>;
} // namespace std
