package dev.isomer.common.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveTypeParserTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INTEGER | int",
        "double precision | double",
        "varchar(65535) | string",
        "decimal | decimal(10,0)",
        "decimal( 9 , 2 ) | decimal(9,2)",
        "timestamp with local time zone | timestamp",
        "map<char(2), array<tinyint>> | map<string,array<tinyint>>",
        "struct<a b: date,`c``:,>`:struct<d:binary>> | struct<`a b`:date,`c``:,>`:struct<d:binary>>"
      })
  void parsesType(String hiveType, String expected) {
    assertThat(HiveTypes.toHiveType(new HiveTypeParser().parseColumn("c", hiveType).type()))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "uniontype<int>",
        "array<int",
        "int>",
        "map<int>",
        "decimal(39)",
        "decimal(2,3)"
      })
  void rejectsType(String hiveType) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new HiveTypeParser().parseColumn("c", hiveType));
  }
}
