// C++'s file streams and std::filesystem, in the working folder.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>

namespace fs = std::filesystem;

int main()
{
    fs::create_directories("tree/branch");
    std::ofstream("tree/branch/leaf") << "first " << 12 << '\n';
    std::ofstream("tree/branch/leaf", std::ios::app) << "second\n";
    fs::create_directory_symlink("branch", "tree/link");
    fs::copy("tree/branch", "tree/copy", fs::copy_options::recursive);
    fs::rename("tree/copy/leaf", "tree/copy/moved");

    std::ifstream file("tree/link/leaf", std::ios::ate);
    std::cout << file.tellg() << '\n' << file.seekg(6).rdbuf();
    std::set<fs::path> paths(fs::recursive_directory_iterator("tree"), {});
    for (const fs::path &path : paths)
        std::cout << path << ' ' << (fs::is_regular_file(path) ? fs::file_size(path) : 0) << '\n';
    std::cout << fs::relative("tree/link/leaf") << ' ' << fs::remove_all("tree") << '\n';
    try {
        fs::resize_file("tree", 0);
    } catch (const fs::filesystem_error &error) {
        std::cout << error.code().message() << '\n';
    }
}
