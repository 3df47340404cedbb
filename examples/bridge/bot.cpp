// Plays the move with the longest label, which is usually the one with the most cards.
#include <iostream>
#include <regex>
#include <string>

int main() {
  // A real bot would parse the line with a JSON library.
  const std::regex label(R"re("label":"([^"]*)")re");
  for (std::string turn; std::getline(std::cin, turn);) {
    std::string best;
    for (std::sregex_iterator it(turn.begin(), turn.end(), label), end; it != end; ++it) {
      if (it->str(1).size() > best.size()) best = it->str(1);
    }
    std::cout << best << std::endl;  // std::endl flushes.
  }
}
