#pragma once

namespace madloom {

/// A place in a `List`. An object leaves its list when it is destroyed, which is what makes
/// cancellation safe at any moment.
class ListLink {
 public:
  ListLink() = default;
  ListLink(const ListLink&) = delete;
  ListLink& operator=(const ListLink&) = delete;
  ~ListLink() { unlink(); }

  bool is_linked() const { return next_ != this; }

  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  template <class T>
  friend class List;

  void link_before(ListLink& other) {
    previous_ = other.previous_;
    next_ = &other;
    previous_->next_ = next_->previous_ = this;
  }

  ListLink* previous_ = this;
  ListLink* next_ = this;
};

/// A queue of objects that it does not own. Adding one takes it out of the list that it was in.
template <class T>
class List {
 public:
  bool empty() const { return !ends_.is_linked(); }

  void push_back(ListLink& item) {
    item.unlink();
    item.link_before(ends_);
  }

  void push_front(ListLink& item) {
    item.unlink();
    item.link_before(*ends_.next_);
  }

  T& pop_front() {
    ListLink& first = *ends_.next_;
    ends_.next_ = first.next_;
    ends_.next_->previous_ = &ends_;
    first.previous_ = first.next_ = &first;
    return static_cast<T&>(first);
  }

 private:
  ListLink ends_;
};

}  // namespace madloom
